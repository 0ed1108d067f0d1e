//! Parses HTML within a budget. The standard's algorithm takes time with the square of a page's
//! depth and of a tag's attributes, and can make thousands of elements for one tag.

use std::cell::Cell;

use ego_tree::NodeId;
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::Tracer;
use scraper::{Html, HtmlTreeSink, Node};

use super::budget::{Budget, Cost, Unconverted};
use crate::text::lines;

/// So much is parsed at a time, and then paid for.
const CHUNK_CHARS: usize = 512;
/// A look through this many open elements is part of the cost of a node.
const USUAL_DEPTH: usize = 64;

pub fn parse(html: &str, budget: &mut Budget) -> Result<Html, Unconverted> {
    pay_for_attribute_names(html.as_bytes(), budget)?;
    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, Default::default());
    let mut nodes_paid = 0;
    let mut rest = html;
    while !rest.is_empty() {
        let (chunk, after) = lines::split_after(rest, CHUNK_CHARS);
        rest = after;
        parser.process(chunk.into());
        let builder = &parser.tokenizer.sink;

        // Each tag can have the parser look through all elements that are open.
        let open = OpenElements::default();
        builder.trace_handles(&open);
        let tags = chunk.matches('<').count();
        let unusual_depth = open.0.get().saturating_sub(USUAL_DEPTH);
        budget.spend((tags + 1) * unusual_depth, Cost::OpenElement)?;

        let page = builder.sink.0.borrow();
        let nodes = page.tree.values();
        let new_nodes = nodes.len() - nodes_paid;
        nodes_paid = nodes.len();
        budget.spend(new_nodes, Cost::Node)?;
        for element in nodes.rev().take(new_nodes).filter_map(Node::as_element) {
            budget.spend(element.attrs.len(), Cost::Attribute)?;
        }
    }
    Ok(parser.finish())
}

/// Counts the elements that the parser holds on to.
#[derive(Default)]
struct OpenElements(Cell<usize>);

impl Tracer for OpenElements {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.set(self.0.get() + 1);
    }
}

/// The parser compares each attribute's name with all before it in the tag, and shows nothing of
/// that until the tag ends. So they are counted beforehand, in whatever looks like a tag.
fn pay_for_attribute_names(mut html: &[u8], budget: &mut Budget) -> Result<(), Unconverted> {
    while let Some(start) = memchr::memchr(b'<', html) {
        html = &html[start + 1..];
        if !html.first().is_some_and(u8::is_ascii_alphabetic) {
            continue;
        }
        let mut names = 0;
        loop {
            html = match html {
                [] | [b'>', ..] => break,
                [b'=', quote @ (b'"' | b'\''), value @ ..] => {
                    let end = memchr::memchr(*quote, value).unwrap_or(value.len());
                    &value[end..]
                }
                [space, next, ..] if space.is_ascii_whitespace() && !next.is_ascii_whitespace() => {
                    budget.spend(names, Cost::Name)?;
                    names += 1;
                    &html[1..]
                }
                [_, rest @ ..] => rest,
            };
        }
    }
    Ok(())
}
