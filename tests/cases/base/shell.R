#: shell-and-locale
system("echo hi",intern=TRUE)
print(system("exit 3"))
system2("echo",c("a","b"),stdout=TRUE)
system("cat",input=c("a","b"),intern=TRUE)
system("echo a; exit 2",intern=TRUE)
names(Sys.which("sh"))
Sys.which("nonesuch")
l10n_info()[1:3]
Sys.getlocale("LC_COLLATE")
Sys.getlocale("LC_TIME")
Sys.setlocale("LC_TIME","C")
Sys.setlocale("LC_ALL","xx")
