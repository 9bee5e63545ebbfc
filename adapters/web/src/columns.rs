//! Hands JavaScript one number or vector for each of many things, a whole column at a time.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The `Columns` of `ts/columns.ts`, which copies what it is lent.
    pub type Columns;

    #[wasm_bindgen(method, js_name = store)]
    fn store_floats(this: &Columns, name: &str, column: &[f32]);
    #[wasm_bindgen(method, js_name = store)]
    fn store_integers(this: &Columns, name: &str, column: &[u32]);
}

/// Where a column is put together.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    floats: Vec<f32>,
    integers: Vec<u32>,
}

impl Scratch {
    pub(crate) fn table<'a, Row>(
        &'a mut self,
        rows: &'a [Row],
        sink: &'a Columns,
    ) -> Table<'a, Row> {
        Table { scratch: self, rows, sink }
    }
}

pub(crate) struct Table<'a, Row> {
    scratch: &'a mut Scratch,
    rows: &'a [Row],
    sink: &'a Columns,
}

impl<Row> Table<'_, Row> {
    pub(crate) fn floats<const N: usize>(&mut self, name: &str, of: impl Fn(&Row) -> [f32; N]) {
        self.scratch.floats.clear();
        self.scratch.floats.extend(self.rows.iter().flat_map(of));
        self.sink.store_floats(name, &self.scratch.floats);
    }

    pub(crate) fn integers(&mut self, name: &str, of: impl Fn(&Row) -> u32) {
        self.scratch.integers.clear();
        self.scratch.integers.extend(self.rows.iter().map(of));
        self.sink.store_integers(name, &self.scratch.integers);
    }
}
