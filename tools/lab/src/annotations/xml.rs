//! What ELAN's and LENA's files share.

use roxmltree::{Document, Node, ParsingOptions};

use crate::sheet::{TextError, TextFile};

pub(super) struct Xml<'a> {
    file: &'a TextFile,
    line_ends: Vec<usize>,
    pub document: Document<'a>,
}

impl<'a> Xml<'a> {
    /// A document type may be declared. Nothing that it names is loaded.
    pub fn parse(file: &'a TextFile, advice: &str) -> Result<Self, TextError> {
        let document =
            Document::parse_with_options(&file.text, ParsingOptions { allow_dtd: true, ..Default::default() })
                .map_err(|error| file.error(format!("its XML is broken ({error}); {advice}")))?;
        Ok(Self { file, line_ends: file.text.match_indices('\n').map(|(at, _)| at).collect(), document })
    }

    pub fn line(&self, node: Node) -> usize {
        1 + self.line_ends.partition_point(|end| *end < node.range().start)
    }

    pub fn error(&self, node: Node, cause: &str) -> TextError {
        self.file.error_at(self.line(node), cause)
    }
}
