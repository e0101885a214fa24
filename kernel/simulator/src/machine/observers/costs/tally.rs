//! Sums to which only a work-group that runs to its end adds.

pub type Tally = [u64; 4];

#[derive(Default)]
pub struct Tallies {
    /// For each thing counted: of the groups before the sample, of those in it, and of the running group.
    all: Vec<[Tally; 3]>,
    touched: Vec<usize>,
}

impl Tallies {
    /// The first of `more` is not zero.
    #[inline]
    pub fn add(&mut self, index: usize, more: Tally) {
        self.all.resize(self.all.len().max(index + 1), Default::default());
        let running = &mut self.all[index][2];
        self.touched.extend((running[0] == 0).then_some(index));
        *running = std::array::from_fn(|at| running[at] + more[at]);
    }

    pub fn keep(&mut self) {
        for index in self.touched.drain(..) {
            let [_, kept, running] = &mut self.all[index];
            (*kept, *running) = (std::array::from_fn(|at| kept[at] + running[at]), [0; 4]);
        }
    }

    pub fn begin_sample(&mut self) {
        self.all.iter_mut().for_each(|it| it.swap(0, 1));
    }

    pub fn total(&self, index: usize, [first, second]: [f64; 2]) -> Tally {
        let [head, sample, _] = self.all.get(index).copied().unwrap_or_default();
        std::array::from_fn(|at| {
            (head[at] as f64 * first + sample[at] as f64 * second).round() as u64
        })
    }
}
