/// What a batch sends to a GPU, and how much it gets back.
pub struct Transfer<'a> {
    /// Joined into one buffer. The first part is a whole number of words.
    pub input: [&'a [u8]; 2],
    pub output_bytes: usize,
}

impl Transfer<'_> {
    pub fn input_bytes(&self) -> usize {
        self.input[0].len() + self.input[1].len()
    }
}
