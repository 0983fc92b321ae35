//! Guesses what a misspelt word was meant to be.

/// How many edits lie between `word` and `candidate`, if they change at most a third of `word`.
/// A difference in case alone counts as none.
pub fn spelling_distance(word: &str, candidate: &str) -> Option<usize> {
    let limit = word.len() / 3;
    if word.eq_ignore_ascii_case(candidate) {
        return Some(0);
    }
    (word.len().abs_diff(candidate.len()) <= limit)
        .then(|| strsim::osa_distance(word, candidate))
        .filter(|&distance| distance <= limit)
}
