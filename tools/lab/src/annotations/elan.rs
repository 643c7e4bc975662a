//! ELAN's files. An annotation lies between two time slots, or refers to another one and takes its times.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use maud::{PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use roxmltree::Node;

use super::xml::Xml;
use super::{Interval, Tier};
use crate::sheet::{TextError, TextFile, decimal, fold};

/// How far a chain of references may reach. ELAN's own are a few tiers deep.
const DEEPEST: usize = 32;

pub(super) fn parse(file: &TextFile, recording: &Path) -> Result<Vec<Tier>, TextError> {
    let xml = Xml::parse(file, "open it or its backup in ELAN, and save it again")?;
    let root = xml.document.root_element();
    if !root.has_tag_name("ANNOTATION_DOCUMENT") {
        return Err(file.error("this XML is neither ELAN's (.eaf) nor LENA's (.its)"));
    }
    let by_id = |name| root.descendants().filter_map(|node| Some((node.attribute(name)?, node))).collect();
    let mut reader =
        Reader { xml: &xml, slots: by_id("TIME_SLOT_ID"), annotations: by_id("ANNOTATION_ID"), origin: 0.0 };
    reader.origin = reader.origin(root, recording)?;
    root.children().filter(|node| node.has_tag_name("TIER")).map(|tier| reader.tier(tier)).collect()
}

struct Reader<'a> {
    xml: &'a Xml<'a>,
    slots: HashMap<&'a str, Node<'a, 'a>>,
    annotations: HashMap<&'a str, Node<'a, 'a>>,
    /// Where in the recording ELAN's time starts.
    origin: f64,
}

impl Reader<'_> {
    /// That of the linked medium with the recording's name, or else with its stem, or else of all.
    fn origin(&self, root: Node, recording: &Path) -> Result<f64, TextError> {
        let own = fold(&recording.file_name().unwrap_or_default().to_string_lossy());
        let likeness = |medium: &Node| {
            let url = medium.attribute("MEDIA_URL").or(medium.attribute("RELATIVE_MEDIA_URL")).unwrap_or_default();
            let name = fold(&percent_decode_str(url.rsplit(['/', '\\']).next().unwrap_or(url)).decode_utf8_lossy());
            (name == own, Path::new(&name).file_stem() == Path::new(&own).file_stem())
        };
        let media = || root.descendants().filter(|node| node.has_tag_name("MEDIA_DESCRIPTOR"));
        let (best, mut origin) = (media().map(|medium| likeness(&medium)).max(), None);
        for medium in media().filter(|medium| Some(likeness(medium)) == best) {
            let seconds = self.seconds(medium, "TIME_ORIGIN")?.unwrap_or(0.0);
            if origin.replace(seconds).is_some_and(|other| other != seconds) {
                let cause = format!(
                    "its linked media start at different times, and none is {own:?}; in ELAN, link it under Edit > Linked Files"
                );
                return Err(self.xml.error(medium, &cause));
            }
        }
        Ok(origin.unwrap_or(0.0))
    }

    fn tier(&self, node: Node) -> Result<Tier, TextError> {
        let name = node.attribute("TIER_ID").ok_or_else(|| self.xml.error(node, "the tier has no name"))?;
        let mut tier =
            Tier { name: name.trim().into(), parent: node.attribute("PARENT_REF").map(Into::into), ..Tier::default() };
        let mut open = None::<(f64, String, usize)>;
        for node in node.descendants().filter(|node| node.has_attribute("ANNOTATION_ID")) {
            let value = node.children().find(|child| child.has_tag_name("ANNOTATION_VALUE"));
            let (label, line) = (value.and_then(|value| value.text()).unwrap_or_default().trim(), self.xml.line(node));
            // Parts whose shared borders have no time are one interval.
            let Range { start, end } = self.times(node)?;
            let (start, label) = match (open.take(), start) {
                (Some((start, before, _)), None) => (start, before + " " + label),
                (None, Some(start)) => (start, label.to_owned()),
                _ => {
                    tier.unaligned.get_or_insert(line);
                    continue;
                }
            };
            match end {
                Some(end) => tier.intervals.push(Interval { seconds: start..end, label, line }),
                None => open = Some((start, label, line)),
            }
        }
        Ok(Tier { unaligned: tier.unaligned.or(open.map(|(.., line)| line)), ..tier })
    }

    fn times(&self, annotation: Node) -> Result<Range<Option<f64>>, TextError> {
        let referred = |node: &Node| self.annotations.get(node.attribute("ANNOTATION_REF")?).copied();
        let first = self.annotations.get(annotation.attribute("ANNOTATION_ID").unwrap_or_default()).copied();
        let timed = std::iter::successors(first, referred).take(DEEPEST).find(|n| n.has_attribute("TIME_SLOT_REF1"));
        let time = |name: &str| {
            let slot = timed.and_then(|timed| self.slots.get(timed.attribute(name)?));
            let slot =
                slot.ok_or_else(|| self.xml.error(annotation, "the annotation refers to something that is missing"))?;
            Ok(self.seconds(*slot, "TIME_VALUE")?.map(|seconds| seconds + self.origin))
        };
        Ok(time("TIME_SLOT_REF1")?..time("TIME_SLOT_REF2")?)
    }

    fn seconds(&self, node: Node, attribute: &str) -> Result<Option<f64>, TextError> {
        let parse = |text| decimal(text).ok_or_else(|| self.xml.error(node, &format!("{text:?} is not a time")));
        node.attribute(attribute).map(|text| Ok(parse(text)? / 1000.0)).transpose()
    }
}

/// An ELAN file of one tier, linked to the recording. The intervals must be in order, and must not overlap.
pub fn to_elan(tier: &str, intervals: &[Interval], recording: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');
    let path = std::path::absolute(recording).unwrap_or(recording.into()).to_string_lossy().replace('\\', "/");
    let url = format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED));
    let kind = if crate::audio::has_extension(recording, "wav") { "audio/x-wav" } else { "unknown" };
    let times = intervals.iter().flat_map(|interval| [interval.seconds.start, interval.seconds.end]);
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        ANNOTATION_DOCUMENT AUTHOR="Heedful" DATE=(jiff::Timestamp::now().strftime("%FT%TZ")) FORMAT="3.0" VERSION="3.0"
            xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
            xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd" {
            HEADER MEDIA_FILE="" TIME_UNITS="milliseconds" { MEDIA_DESCRIPTOR MEDIA_URL=(url) MIME_TYPE=(kind) {} }
            TIME_ORDER {
                @for (seconds, slot) in times.zip(1..) {
                    "\n" TIME_SLOT TIME_SLOT_ID={ "ts" (slot) } TIME_VALUE=((seconds * 1000.0).round() as u64) {}
                }
            }
            TIER TIER_ID=(tier) LINGUISTIC_TYPE_REF="default-lt" {
                @for (interval, number) in intervals.iter().zip(1..) {
                    "\n" ANNOTATION {
                        ALIGNABLE_ANNOTATION ANNOTATION_ID={ "a" (number) } TIME_SLOT_REF1={ "ts" (2 * number - 1) }
                            TIME_SLOT_REF2={ "ts" (2 * number) } { ANNOTATION_VALUE { (interval.label) } }
                    }
                }
            }
            LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true" GRAPHIC_REFERENCES="false" {}
        }
        "\n"
    };
    document.into_string()
}
