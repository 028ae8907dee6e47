-- Carries what an author wrote for one format, such as a table in LaTeX, into the others.

local is_page = FORMAT == "html"
local takes_html = FORMAT ~= "docx" and FORMAT ~= "typst"
local page_breaks = {
  html = pandoc.RawBlock("html", '<div style="break-after: page"></div>'),
  typst = pandoc.RawBlock("typst", "#pagebreak(weak: true)"),
  docx = pandoc.RawBlock("openxml", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'),
}
local tags = { sup = pandoc.Superscript, sub = pandoc.Subscript, b = pandoc.Strong, i = pandoc.Emph }

local function from_latex(text)
  local is_read, document = pcall(pandoc.read, text, "latex")
  if is_read and #document.blocks > 0 then return document.blocks end
  if not (text:match("^\\%a*command") or text:match("^\\def") or text:match("^\\Declare")) then
    io.stderr:write("[WARNING] rlite leaves out the LaTeX '" .. text:match("[^\n]*") .. "'\n")
  end
  return {}
end

local function raw_block(raw)
  if raw.format == "tex" or raw.format == "latex" then
    if raw.text:match("^\\newpage") or raw.text:match("^\\pagebreak") or raw.text:match("^\\clearpage") then
      local rest = raw.text:gsub("^\\%a+%s*", "")
      return pandoc.Blocks({ page_breaks[FORMAT] }) .. pandoc.Blocks(rest == "" and {} or from_latex(rest))
    end
    return from_latex(raw.text)
  end
  if raw.format == "html" and not takes_html and raw.text:lower():match("</table>") then
    return pandoc.read(raw.text, "html").blocks
  end
end

local function raw_inline(raw)
  if raw.format == "tex" then return pandoc.utils.blocks_to_inlines(from_latex(raw.text)) end
  if raw.format == "html" and raw.text:match("^<br") then return pandoc.LineBreak() end
end

local function paired_tags(inlines)
  if takes_html then return nil end
  local result, opened = pandoc.Inlines({}), {}
  for _, inline in ipairs(inlines) do
    local slash, tag = (inline.t == "RawInline" and inline.text or ""):match("^<(/?)(%a+)>$")
    if tags[tag] and slash == "" then
      opened[tag] = #result + 1
    elseif tags[tag] and opened[tag] then
      local content = pandoc.Inlines({})
      while #result >= opened[tag] do content:insert(result:remove(opened[tag])) end
      result:insert(tags[tag](content))
      opened[tag] = nil
    else
      result:insert(inline)
    end
  end
  return result
end

-- xtable opens with comments, which are no part of the report.
local function without_comments(paragraph)
  if pandoc.utils.stringify(paragraph):match("^%% latex table generated") then
    return paragraph.content:filter(function(inline) return inline.t == "RawInline" end)
      :map(function(raw) return pandoc.RawBlock("tex", raw.text) end)
  end
end

local function image(picture)
  if is_page and picture.src:match("^https?://") then picture.attributes["data-external"] = "1" end
  return picture
end

local function aligned(paragraph)
  local first = paragraph.content[1]
  local side = first and first.t == "Image" and first.attributes["fig-align"]
  if side ~= "center" and side ~= "right" then return nil end
  if is_page then return pandoc.Div(paragraph, { style = "text-align: " .. side }) end
  if FORMAT == "typst" then
    return { pandoc.RawBlock("typst", "#align(" .. side .. ")["), paragraph, pandoc.RawBlock("typst", "]") }
  end
end

local function folded(code)
  local fold = code.attributes.fold
  if not fold then return nil end
  if not is_page then return code.content end
  local opening = "<details" .. (fold == "show" and " open" or "") .. "><summary>Code</summary>"
  return { pandoc.RawBlock("html", opening), code.content[1], pandoc.RawBlock("html", "</details>") }
end

return {
  { Para = without_comments, Plain = without_comments },
  { RawBlock = raw_block, RawInline = raw_inline },
  { Inlines = paired_tags, Image = image, Para = aligned, Div = folded },
}
