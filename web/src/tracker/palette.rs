//! The picture's colours. Groups take Okabe and Ito's set, which stays distinct to colour-blind eyes.

pub struct Palette {
    pub paper: &'static str,
    pub ink: &'static str,
    pub axial: &'static str,
    pub skewed: &'static str,
    /// A fired tube that belongs to no track, or to a cluster.
    pub loose: &'static str,
    groups: [&'static str; 6],
}

const LIGHT: Palette = Palette {
    paper: "#ffffff",
    ink: "#1c2430",
    axial: "#e9edf2",
    skewed: "#efe6d6",
    loose: "#78828f",
    groups: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"],
};

const DARK: Palette = Palette {
    paper: "#151a21",
    ink: "#e4e9f0",
    axial: "#242c37",
    skewed: "#352f27",
    loose: "#8d98a7",
    groups: ["#3d9be0", "#f07a2b", "#1fbf92", "#dd8cba", "#f0e442", "#9ad5f7"],
};

impl Palette {
    pub fn of(dark: bool) -> &'static Self {
        if dark { &DARK } else { &LIGHT }
    }

    pub fn group(&self, number: usize) -> &'static str {
        self.groups[number % self.groups.len()]
    }

    /// Tubes side by side differ by 1, and across layers often by a multiple of 6, so ids are mixed first.
    pub fn label(&self, label: u16) -> &'static str {
        self.group(usize::from(label) + usize::from(label) / 101)
    }
}
