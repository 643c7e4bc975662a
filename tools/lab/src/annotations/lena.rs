//! LENA's `.its` files: segments end to end, each with a speaker's code. Their times are those of the exported audio.

use roxmltree::Node;

use super::xml::Xml;
use super::{Interval, Tier};
use crate::sheet::{TextError, TextFile};

/// What LENA marks within a segment of the key child, as `startCry1` and `endCry1`, and our label for it.
const PARTS: [(&str, &str); 3] = [("Utt", "utterance"), ("Cry", "cry"), ("Vfx", "vegetative")];

pub(super) fn parse(file: &TextFile) -> Result<Vec<Tier>, TextError> {
    let (xml, mut intervals) = (Xml::parse(file, "export it from LENA again")?, Vec::new());
    for segment in xml.document.descendants().filter(|node| node.has_tag_name("Segment")) {
        let speaker = segment.attribute("spkr").ok_or_else(|| xml.error(segment, "the segment has no speaker"))?;
        let span = |part: &str| {
            Ok::<_, TextError>(
                time(&xml, segment, &format!("start{part}"))?..time(&xml, segment, &format!("end{part}"))?,
            )
        };
        let mut parts = Vec::new();
        for (name, label) in PARTS.into_iter().filter(|_| speaker == "CHN") {
            let numbered = (1..).map(|number| format!("{name}{number}"));
            for part in numbered.take_while(|part| segment.has_attribute(&*format!("start{part}"))) {
                parts.push((span(&part)?, label));
            }
        }
        if parts.is_empty() {
            parts.push((span("Time")?, ""));
        }
        let interval = |(seconds, label): (_, &str)| Interval { seconds, label: label.into(), line: xml.line(segment) };
        intervals.extend(parts.into_iter().map(|part| (speaker.to_owned(), interval(part))));
    }
    match intervals.is_empty() {
        true => Err(file.error("it has no segments; export the .its file from LENA again")),
        false => Ok(Tier::by_name(intervals)),
    }
}

/// An ISO 8601 duration, such as `PT12.34S`.
fn time(xml: &Xml, segment: Node, attribute: &str) -> Result<f64, TextError> {
    let text = segment.attribute(attribute).unwrap_or_default();
    let duration = text.parse::<jiff::SignedDuration>();
    duration
        .map(|it| it.as_millis_f64() / 1000.0)
        .map_err(|_| xml.error(segment, &format!("its {attribute} {text:?} is not a time")))
}
