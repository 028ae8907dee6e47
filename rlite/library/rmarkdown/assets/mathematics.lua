-- Rewrites what LaTeX and MathJax take, but pandoc's reader of formulas does not.

local synonyms = {
  mathbbm = "\\mathbb", Bbb = "\\mathbb", bold = "\\mathbf", emph = "\\textit", cfrac = "\\dfrac",
  textnormal = "\\text", hbox = "\\text", space = "\\ ", newline = "\\\\", hfill = "\\quad ",
  textsc = "\\text", LaTeX = "\\text{LaTeX}",
}
for size in ("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"):gmatch("%a+") do
  synonyms[size] = ""
end
local fonts = { rm = "mathrm", bf = "mathbf", it = "mathit", cal = "mathcal", sf = "mathsf", tt = "mathtt" }

-- Braces, and a whole formula, limit the reach of \rm and \over.
local function group(text)
  text = text:gsub("%b{}", function(inner) return "{" .. group(inner:sub(2, -2)) .. "}" end)
  for switch, font in pairs(fonts) do
    text = text:gsub("\\" .. switch .. "%f[%A]%s*([^&]*)", function(reach)
      local letters, rest = reach:match("^(.-)(\\\\.*)$")
      return "\\" .. font .. "{" .. (letters or reach) .. "}" .. (rest or "")
    end)
  end
  return (text:gsub("^(.-)\\over%f[%A](.*)$", "\\frac{%1}{%2}"))
end

function Math(formula)
  if FORMAT ~= "html" and FORMAT ~= "docx" and FORMAT ~= "typst" then return nil end
  local text = formula.text:gsub("([^\\])%%[^\n]*", "%1"):gsub("\\(%a+)", synonyms)
  text = text:gsub("\\vspace%*?%b{}", ""):gsub("\\hspace%*", "\\hspace")
  text = text:gsub("\\hspace{([%d.]+)mm}", function(size) return ("\\hspace{%.2fcm}"):format(size / 10) end)
  text = text:gsub("\\textcolor(%b{})(%b{})", "{\\color%1%2}"):gsub("\\tag(%b{})", "\\qquad(\\text%1)")
  -- Escaped braces do not pair up.
  text = group((text:gsub("\\[\\{}]", { ["\\{"] = "\\lbrace ", ["\\}"] = "\\rbrace " })))
  local outside = text:gsub("\\begin%b{}.*\\end%b{}", ""):gsub("%b{}", "")
  if outside:match("[^\\]&") then
    text = "\\begin{aligned}" .. text .. "\\end{aligned}"
  elseif outside:match("\\\\") then
    text = "\\begin{gathered}" .. text .. "\\end{gathered}"
  end
  formula.text = text:gsub("\\([lr])brace ", { l = "\\{", r = "\\}" })
  return formula
end
