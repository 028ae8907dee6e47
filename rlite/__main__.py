from rlite.frontends.cli import main

main()
