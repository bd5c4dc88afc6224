// Columns of whole numbers, as report/html/explorer/packing.py packs them.

const BLOCK_ROWS = 8;
const BASE = 32;
const CHARACTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz+-";

function numbersIn(text) {
  const numbers = [];
  let unsigned = 0;
  let weight = 1;
  for (const character of text) {
    const digit = CHARACTERS.indexOf(character);
    unsigned += (digit % BASE) * weight;
    weight *= BASE;
    if (digit < BASE) {
      numbers.push(unsigned % 2 ? -(unsigned + 1) / 2 : unsigned / 2);
      unsigned = 0;
      weight = 1;
    }
  }
  // An ASN may not fit a signed 32-bit integer.
  return Float64Array.from(numbers);
}

function unpacked(packed) {
  let values = numbersIn(packed.top);
  for (const level of packed.levels) {
    const blocks = numbersIn(level);
    const expanded = new Float64Array(values.length * BLOCK_ROWS);
    for (let row = 0; row < expanded.length; row++) {
      expanded[row] = blocks[values[Math.floor(row / BLOCK_ROWS)] * BLOCK_ROWS + (row % BLOCK_ROWS)];
    }
    values = expanded;
  }
  const column = values.subarray(0, packed.rows);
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
