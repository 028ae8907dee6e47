-- Quarto's numbered figures, tables, equations and sections, references to them, and callouts.

local words = { fig = "Figure", tbl = "Table", eq = "Equation", sec = "Section" }
local counts, numbers, sections = {}, {}, {}

local function number(id)
  local kind = id:match("^(%a+)%-")
  if not words[kind] then return nil end
  counts[kind] = (counts[kind] or 0) + 1
  numbers[id] = tostring(counts[kind])
  return words[kind] .. "\u{a0}" .. numbers[id]
end

local function captioned(element)
  local label = number(element.identifier)
  if not label then return nil end
  if FORMAT == "typst" then  -- which writes the label itself
    if #element.caption.long == 0 then element.caption.long = { pandoc.Plain({}) } end
    return element
  end
  local text = pandoc.utils.blocks_to_inlines(element.caption.long)
  element.caption.long = { pandoc.Plain(pandoc.Inlines(label .. (#text > 0 and ": " or "")) .. text) }
  return element
end

local function uncaptioned(paragraph)
  local image = paragraph.content[1]
  if #paragraph.content == 1 and image.t == "Image" and image.identifier:match("^fig%-") then
    local id = image.identifier
    image.identifier = ""
    return captioned(pandoc.Figure({ pandoc.Plain({ image }) }, {}, pandoc.Attr(id)))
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
  if span.identifier:match("^eq%-") and span.content[1].t == "Math" and number(span.identifier) then
    span.content[1].text = span.content[1].text .. "\\qquad(" .. numbers[span.identifier] .. ")"
    return span
  end
end

local function reference(cite)
  local links = pandoc.Inlines({})
  for _, citation in ipairs(cite.citations) do
    local word = words[citation.id:match("^(%a+)%-"):lower()]
    local id = citation.id:gsub("^%a", string.lower)
    if #links > 0 then links:extend(pandoc.Inlines(", ")) end
    if numbers[id] then
      local prefix = citation.mode == "SuppressAuthor" and "" or word .. "\u{a0}"
      links:insert(pandoc.Link(prefix .. numbers[id], "#" .. id))
    else
      io.stderr:write("[WARNING] nothing has the label '" .. id .. "'\n")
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
  if not document.meta["rlite-quarto"] then return nil end
  return document
    :walk({ Div = callout, Inlines = equations })
    :walk({ Figure = captioned, Table = captioned, Para = uncaptioned, Header = section, Span = equation })
    :walk({ Cite = function(cite) return is_reference(cite) and reference(cite) or nil end })
end
