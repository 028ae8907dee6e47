-- Carries what an author wrote for one format, such as a table in LaTeX, into the others.

local is_page = FORMAT == "html"
local takes_html = FORMAT ~= "docx" and FORMAT ~= "typst"
local page_breaks = {
  html = pandoc.RawBlock("html", '<div style="break-after: page"></div>'),
  typst = pandoc.RawBlock("typst", "#pagebreak(weak: true)"),
  docx = pandoc.RawBlock("openxml", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'),
}
local tags = { sup = pandoc.Superscript, sub = pandoc.Subscript, b = pandoc.Strong, i = pandoc.Emph }

local skips = { smallskip = "3pt", medskip = "6pt", bigskip = "12pt" }
local colour_names = "black gray silver white navy blue aqua teal purple fuchsia maroon red orange yellow olive green lime "

-- Room for an answer, as \vspace leaves it.
local function vertical_space(text)
  local size = text:match("^\\vspace%*?{%s*([%d.]+%a%a)%s*}%s*$") or skips[text:match("^\\(%a+)%s*$")]
  if not size or not ("pt mm cm in em"):find(size:sub(-2), 1, true) then return nil end
  if FORMAT == "typst" then return pandoc.RawInline("typst", "#v(" .. size .. ")") end
  if is_page then return pandoc.RawInline("html", '<span style="display: block; height: ' .. size .. '"></span>') end
  return pandoc.LineBreak()
end

local function coloured(span)
  local colour = (span.attributes.style or ""):match("^%s*color:%s*(%a+)")
  if FORMAT == "typst" and colour and colour_names:find("%f[%a]" .. colour .. " ") then
    span.attributes["typst:text:fill"] = colour
    return span
  end
end

-- pandoc keeps the labels of \item[(a)] only in a description.
local function with_item_labels(text)
  if text:match("\\begin{description}") or not text:match("\\item%s*%[") then return text end
  if text:gsub("\\item%s*%[", ""):match("\\item%f[%A]") then return (text:gsub("\\item%s*%[(.-)%]", "\\item %1 ")) end
  return (text:gsub("{enumerate}", "{description}"):gsub("{itemize}", "{description}"))
end

local function from_latex(text)
  if FORMAT == "typst" and text:match("^\\hfill%s*$") then return { pandoc.Plain({ pandoc.RawInline("typst", "#h(1fr)") }) } end
  local space = vertical_space(text)
  if space then return { pandoc.Plain({ space }) } end
  local is_read, document = pcall(pandoc.read, with_item_labels(text), "latex")
  if is_read and #document.blocks > 0 then return document.blocks end
  if not (text:match("^\\%a*command") or text:match("^\\def") or text:match("^\\Declare")
      or text:match("^\\noindent")) then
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
  if raw.format == "html" and raw.text:lower():match("</table>") then
    -- xtable puts its label among the rows, where nothing may stand.
    local anchor = '<a name="?([^<>"]*)"?></a>'
    local label = raw.text:match(anchor)
    if takes_html and not label then return nil end
    local blocks = pandoc.read(raw.text:gsub(anchor, ""), "html").blocks
    return label and pandoc.Div(blocks, pandoc.Attr(label)) or blocks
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

local function placed(block, side)
  if is_page then return pandoc.Div(block, { style = "text-align: " .. side }) end
  if FORMAT == "typst" then
    return { pandoc.RawBlock("typst", "#align(" .. side .. ")["), block, pandoc.RawBlock("typst", "]") }
  end
end

local function aligned(paragraph)
  local first = paragraph.content[1]
  local side = first and first.t == "Image" and first.attributes["fig-align"]
  if side == "center" or side == "right" then return placed(paragraph, side) end
end

local function folded(code)
  local fold = code.attributes.fold
  if not fold then return code.classes:includes("center") and placed(code, "center") or nil end
  if not is_page then return code.content end
  local opening = '<details class="folded-code"' .. (fold == "show" and " open" or "") .. "><summary>"
  local summary = pandoc.Plain({
    pandoc.RawInline("html", opening), pandoc.Str(code.attributes.summary), pandoc.RawInline("html", "</summary>"),
  })
  return { summary, code.content[1], pandoc.RawBlock("html", "</details>") }
end

local function shortcode(paragraph)
  local name = pandoc.utils.stringify(paragraph):match("^{{<%s*(%a+).*>}}$")
  if name == "pagebreak" then return { page_breaks[FORMAT] } end
  if name then io.stderr:write("[WARNING] rlite lacks the shortcode '" .. name .. "'\n") end
end

return {
  { Para = function(text) return without_comments(text) or shortcode(text) end, Plain = without_comments },
  { RawBlock = raw_block, RawInline = raw_inline },
  { Inlines = paired_tags, Image = image, Para = aligned, Div = folded, Span = coloured },
}
