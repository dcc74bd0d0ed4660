//! Finds where a brace was lost.
//!
//! Counting only shows the loss at the end of the file. Indentation shows where it happened: the
//! suspects are the lines whose indent contradicts their nesting, and the culprit is the one at
//! which depth and indent part ways for the rest of the file.

use super::lexer::{Kind, Problem, Token};
use crate::source::Span;

const TAB_WIDTH: usize = 4;

/// A line that starts with a brace.
struct Line {
    token: usize,
    indent: usize,
    depth: isize,
    /// The block that the line stands in, or that it closes.
    within: Option<Block>,
    /// Whether it is indented under a block that has already closed.
    outlives: Option<usize>,
}

#[derive(Clone, Copy)]
struct Block {
    token: usize,
    indent: usize,
}

/// If the braces of a file don't balance, blames one, and mends the tokens so that the rest of
/// the file reads as its author meant.
pub(super) fn mend(tokens: &mut Vec<Token>, source: &str) -> Option<Problem> {
    let surplus: isize = tokens.iter().map(step).sum();
    let (lines, unclosed, stray) = survey(tokens, source);
    let closes = |line: &Line| tokens[line.token].kind == Kind::Close;
    match surplus.signum() {
        1 => {
            let outdented =
                |line: &Line| line.within.is_some_and(|b| line.indent + usize::from(closes(line)) <= b.indent);
            let culprit = turning_point(&lines, 1, outdented);
            let (at, opener) = match culprit.and_then(|line| Some((line.token, line.within?.token))) {
                Some(found) => found,
                None => (tokens.len(), unclosed?),
            };
            let head = tokens.get(opener + 1).filter(|next| matches!(next.kind, Kind::Word | Kind::String));
            let span = Span { end: head.unwrap_or(&tokens[opener]).span.end, ..tokens[opener].span };
            let help = tokens.get(at).map(|next| {
                let lines_down = source[span.start as usize..next.span.start as usize].matches('\n').count();
                format!("by the indentation, a `}}` is missing here or within the next {lines_down} line(s)")
            });
            // It takes no room, so that the file can be surveyed again.
            let gap = Span { start: tokens[at - 1].span.end, ..tokens[at - 1].span };
            tokens.insert(at, Token { kind: Kind::Close, span: gap, ..tokens[opener] });
            Some(Problem::new(span, "lost-brace", "this block is never closed").help(help))
        }
        -1 => {
            let culprit = turning_point(&lines, -1, |line| line.outlives.is_some());
            let at = culprit.and_then(|line| line.outlives).or(stray)?;
            let help = "it is one too many, or a `{` before it is missing".to_owned();
            Some(Problem::new(tokens.remove(at).span, "lost-brace", "this `}` closes a block too early").help(help))
        }
        _ => None,
    }
}

fn step(token: &Token) -> isize {
    isize::from(token.kind == Kind::Open) - isize::from(token.kind == Kind::Close)
}

/// The lines, the innermost block left open, and the first `}` that closes nothing.
fn survey(tokens: &[Token], source: &str) -> (Vec<Line>, Option<usize>, Option<usize>) {
    let (mut lines, mut open) = (Vec::new(), Vec::<Block>::new());
    let (mut indent, mut depth, mut previous_end) = (0, 0, 0);
    let (mut stray, mut last_closed) = (None, None::<(usize, Block)>);
    for (index, token) in tokens.iter().enumerate() {
        let before = &source[previous_end..token.span.start as usize];
        previous_end = token.span.end as usize;
        if let Some((_, margin)) = before.rsplit_once('\n') {
            indent = margin.chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum();
            let closes = token.kind == Kind::Close;
            let outlives = last_closed.filter(|(_, block)| indent + usize::from(closes) > block.indent);
            if step(token) != 0 {
                let (depth, outlives) = (depth - isize::from(closes), outlives.map(|(closer, _)| closer));
                lines.push(Line { token: index, indent, depth, within: open.last().copied(), outlives });
            }
            last_closed = None;
        }
        depth += step(token);
        match token.kind {
            Kind::Open => open.push(Block { token: index, indent }),
            Kind::Close => match open.pop() {
                // Only a block that begins its line, or is the first on it, says how deep its children stand.
                Some(block) if open.last().is_none_or(|outer| outer.indent != block.indent) => {
                    last_closed = Some((index, block));
                }
                Some(_) => {}
                None => stray = stray.or(Some(index)),
            },
            _ => {}
        }
    }
    (lines, open.last().map(|block| block.token), stray)
}

/// The suspect before which depth best follows the indent, and from which on it is off by `shift`.
fn turning_point(lines: &[Line], shift: isize, is_suspect: impl Fn(&Line) -> bool) -> Option<&Line> {
    let mut rises: Vec<_> = lines.windows(2).filter_map(|pair| pair[1].indent.checked_sub(pair[0].indent)).collect();
    rises.retain(|&rise| rise > 0);
    rises.sort_unstable();
    let unit = rises.get(rises.len() / 2).copied().unwrap_or(TAB_WIDTH);
    let offset = |line: &Line| line.depth - (line.indent / unit) as isize;
    let usual = offset(lines.first()?);
    let (mut fit, mut best) = (0, None::<(isize, &Line)>);
    for line in lines {
        if is_suspect(line) && best.is_none_or(|(best_fit, _)| fit > best_fit) {
            best = Some((fit, line));
        }
        fit += isize::from(offset(line) == usual) - isize::from(offset(line) == usual + shift);
    }
    best.map(|(_, line)| line)
}
