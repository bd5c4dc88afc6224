// Columns of whole numbers, as report/html/explorer/packing.py packs them.

function unpacked(packed) {
  let values = packed.top;
  for (const blocks of packed.levels) {
    const blockRows = blocks[0].length;
    const expanded = new Float64Array(values.length * blockRows);
    values.forEach((block, index) => {
      expanded.set(blocks[block], index * blockRows);
    });
    values = expanded;
  }
  // An ASN may not fit a signed 32-bit integer.
  const column = Float64Array.from(values.slice(0, packed.rows));
  if (packed.is_steps) {
    for (let row = 1; row < column.length; row++) {
      column[row] += column[row - 1];
    }
  }
  return column;
}

function unpackedTable(columns) {
  return Object.fromEntries(Object.entries(columns).map(([name, packed]) => [name, unpacked(packed)]));
}

function rowsWhere(column, wanted) {
  const rows = [];
  for (let row = 0; row < column.length; row++) {
    if (column[row] === wanted) {
      rows.push(row);
    }
  }
  return rows;
}

/** Take one row out of an object of columns. */
function recordAt(columns, row) {
  return Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, column[row]]));
}

function indexByName(names) {
  return new Map(names.map((name, index) => [name.toLowerCase(), index]));
}
