-- Numbers figures, tables, equations and sections, and resolves references to them: Quarto's
-- @fig-x, and LaTeX's \ref. It also sets Quarto's callouts.

local words = { fig = "Figure", tbl = "Table", eq = "Equation", sec = "Section" }
local counts, numbers, sections, anchors = {}, {}, {}, {}
local numbers_every_caption = false  -- as LaTeX does

local function number(kind, id)
  counts[kind] = (counts[kind] or 0) + 1
  numbers[id or ""] = tostring(counts[kind])
  return counts[kind]
end

local function captioned(element)
  local kind, id = element.t == "Table" and "tbl" or "fig", element.identifier
  local text = pandoc.utils.blocks_to_inlines(element.caption.long):walk({
    Span = function(span)
      if span.attributes.label then id = span.attributes.label; return {} end
    end,
  })
  if id == "" and not (numbers_every_caption and #text > 0) then return nil end
  local label = words[kind] .. "\u{a0}" .. number(kind, id) .. (#text > 0 and ": " or "")
  element.identifier, element.caption.long = id, { pandoc.Plain(pandoc.Inlines(label) .. text) }
  return element
end

-- Quarto's figure of several pictures ends with its caption. LaTeX's table has its label outside.
local function labelled(div)
  local last = div.content[#div.content]
  if #div.content == 1 and last.t == "Table" and last.identifier == "" and div.identifier ~= "" then
    last.identifier = div.identifier
    return last
  end
  if div.identifier:match("^fig%-") or div.classes:includes("figure-panel") then
    local has_caption = #div.content > 1 and last.t == "Para" and last.content[1].t ~= "Image"
    local caption = has_caption and { pandoc.Plain(div.content:remove().content) } or {}
    return pandoc.Figure(div.content, { long = caption }, pandoc.Attr(div.identifier))
  end
end

local function uncaptioned(paragraph)
  local image = paragraph.content[1]
  if #paragraph.content == 1 and image.t == "Image" and image.identifier:match("^fig%-") then
    local id = image.identifier
    image.identifier = ""
    return pandoc.Figure({ pandoc.Plain({ image }) }, {}, pandoc.Attr(id))
  end
end

local function section(header)
  if header.classes:includes("unnumbered") then return nil end
  for level = 1, 6 do
    if level > header.level then sections[level] = nil
    else sections[level] = (sections[level] or 0) + (level == header.level and 1 or 0) end
  end
  numbers[header.identifier] = table.concat(sections, "."):gsub("^[0.]+", "")
end

local function equations(inlines)
  for at = #inlines, 1, -1 do
    local id = inlines[at].t == "Str" and inlines[at].text:match("^{#(eq%-.+)}$")
    local before = inlines[at - 1] and inlines[at - 1].t == "Math" and at - 1 or at - 2
    if id and inlines[before] and inlines[before].t == "Math" then
      inlines[before] = pandoc.Span({ inlines[before] }, pandoc.Attr(id))
      inlines:remove(at)
    end
  end
  return inlines
end

local function equation(span)
  if span.identifier:match("^eq%-") and span.content[1] and span.content[1].t == "Math" then
    span.content[1].text = span.content[1].text .. "\\qquad(" .. number("eq", span.identifier) .. ")"
    return span
  end
end

local function numbered_row(row, gap)
  local label, tag = row:match("\\label{(.-)}"), row:match("\\tag{(.-)}")
  if tag then numbers[label or ""] = tag end
  if tag or row:match("\\nonumber") or row:match("\\notag") or not row:match("%S") then return row end
  return row .. gap .. "\\qquad(" .. number("eq", label) .. ")"
end

local row_gaps = { equation = " ", multline = " ", gather = " ", align = " && ", eqnarray = " " }

local function environment(formula)
  local name, body = formula.text:match("^%s*\\begin{(%a+)}(.*)\\end{%1}%s*$")
  if not row_gaps[name] then return nil end
  local rows, row, is_single = {}, "", name == "equation" or name == "multline"
  for piece in (body .. "\\\\"):gmatch("(.-)\\\\") do
    row = row .. piece
    local is_open = select(2, row:gsub("\\begin", "")) > select(2, row:gsub("\\end", ""))
    if is_open or row:gsub("\\[{}]", ""):gsub("%b{}", ""):match("{") then row = row .. "\\\\"
    else rows[#rows + 1], row = row, "" end
  end
  for at = is_single and #rows or 1, #rows do rows[at] = numbered_row(rows[at], row_gaps[name]) end
  formula.text = "\\begin{" .. name .. "}" .. table.concat(rows, "\\\\") .. row .. "\\end{" .. name .. "}"
  return formula
end

local function number_of(id)
  if not numbers[id] then io.stderr:write("[WARNING] nothing has the label '" .. id .. "'\n") end
  return numbers[id]
end

local function link(found)
  local id, kind = found.attributes.reference, found.attributes["reference-type"]
  if id then
    local shown = number_of(id) or "??"
    found = pandoc.Link(kind == "eqref" and "(" .. shown .. ")" or shown, "#" .. id)
  end
  -- Typst refuses a link that leads nowhere.
  local anchor = found.target:match("^#(.*)")
  return anchor and not anchors[anchor] and (id or FORMAT == "typst") and found.content or found
end

local function note_anchor(element)
  anchors[element.identifier] = element.identifier ~= ""
end

local function reference(cite)
  local links = pandoc.Inlines({})
  for _, citation in ipairs(cite.citations) do
    local word = words[citation.id:match("^(%a+)%-"):lower()]
    local id = citation.id:gsub("^%a", string.lower)
    if #links > 0 then links:extend(pandoc.Inlines(", ")) end
    if number_of(id) then
      local prefix = citation.mode == "SuppressAuthor" and "" or word .. "\u{a0}"
      links:insert(pandoc.Link(prefix .. numbers[id], "#" .. id))
    else
      links:insert(pandoc.Strong("?@" .. id))
    end
  end
  return links
end

local function is_reference(cite)
  for _, citation in ipairs(cite.citations) do
    if not words[(citation.id:match("^(%a+)%-") or ""):lower()] then return false end
  end
  return true
end

local function callout(div)
  local kind = (div.classes[1] or ""):match("^callout%-(%a+)")
  if not kind then return nil end
  local title = div.attributes.title or kind:gsub("^%a", string.upper)
  if div.content[1] and div.content[1].t == "Header" then title = div.content:remove(1).content end
  div.content:insert(1, pandoc.Para({ pandoc.Strong(title) }))
  return pandoc.BlockQuote(div.content)
end

function Pandoc(document)
  local is_quarto = document.meta["rlite-quarto"]
  numbers_every_caption = FORMAT == "typst" and not is_quarto
  if is_quarto then document = document:walk({ Div = callout, Inlines = equations, Para = uncaptioned }) end
  return document
    :walk({ Div = labelled })
    :walk({ Figure = captioned, Table = captioned, Header = section, Span = equation, Math = environment })
    :walk({ Figure = note_anchor, Table = note_anchor, Header = note_anchor, Span = note_anchor, Div = note_anchor })
    :walk({
      Link = link,
      Cite = function(cite) return is_quarto and is_reference(cite) and reference(cite) or nil end,
    })
end
