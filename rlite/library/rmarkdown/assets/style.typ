#show raw.where(block: true): set text(size: 8.5pt)
#show raw.where(block: true): code => block(
  width: 100%, inset: 5pt, radius: 2pt, fill: if code.lang == none { none } else { luma(246) }, code,
)
#set figure(numbering: none)  // references.lua numbers the captions
#show figure.where(kind: table): set block(breakable: true)
#show table: cells => block(stroke: (y: 0.7pt), cells)
