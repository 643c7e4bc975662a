//! What speakers are called in annotations: plain words, and the codes of CHAT, LENA, ACLEW and voice type classifiers.

use crate::sheet::{is_among, key};

/// What voice type classifiers call the child who wears the recorder, and any voice at all.
pub(crate) const KEY_CHILD: &str = "KCHI";
pub(crate) const SPEECH: &str = "SPEECH";
/// What ChildProject and R write where there is no speaker.
pub(crate) const NOBODY: &str = "NA";
const CHILD: &str = "child chi kchi chn toddler infant baby target_child key_child";
/// These name another speaker also as one word of several, as in `adult speech`.
const OTHER_WORDS: &str = "adult adults parent parents caregiver mother father clinician examiner experimenter therapist \
                           teacher investigator sibling brother sister grandmother grandfather";
/// CHAT's, LENA's, ACLEW's and the classifiers', with other children and television. A number may follow.
const OTHER_CODES: &str = "adu mom mum mot dad fat inv exa exp obs tea par sib bro sis grm grf gma gpa aun unc vis \
                           fan man faf maf cxn cxf oln olf tvn tvf fa ma ua fc mc uc ee fe me ue fae mae fem mal och";
const TYPES: &str =
    "cry crying fuss whine scream shout laugh laughter babble babbling coo squeal growl speech word vocalization";

/// Without the star of a CHAT line, or a number at its end.
fn is_in(names: &str, name: &str) -> bool {
    let name = key(name);
    let name = name.trim_start_matches('*').trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    is_among(names, name)
}

pub(crate) fn is_child(name: &str) -> bool {
    is_in(CHILD, name)
}

/// A kind of vocalization, and so no speaker.
pub(crate) fn is_type(label: &str) -> bool {
    is_in(TYPES, label)
}

/// The vocal maturity classifier's: canonical, non-canonical, crying and other. It labels only the key child.
pub(crate) fn is_maturity(label: &str) -> bool {
    is_among("CNS NCS CRY OTH", label)
}

fn has_other_word(name: &str) -> bool {
    key(name).split('_').any(|word| is_in(OTHER_WORDS, word))
}

pub(crate) fn is_other_speaker(name: &str) -> bool {
    has_other_word(name) || is_in(OTHER_CODES, name)
}

/// A child says "ma" and "dad" too, so in a label a code counts only in capitals, and with three signs or more.
fn is_code(word: &str) -> bool {
    word.trim().len() >= 3 && !word.contains(char::is_lowercase) && (is_in(OTHER_CODES, word) || is_child(word))
}

pub(crate) fn is_speaker_label(label: &str) -> bool {
    is_child(label) || has_other_word(label) || is_code(label)
}

/// The code that begins or ends a label such as `MOT look here` or `babble (CHI)`, and the rest.
pub(crate) fn split_code(label: &str) -> Option<(&str, &str)> {
    let is_gap = |c: char| !c.is_alphanumeric();
    let label = label.trim_matches(is_gap);
    let last = label.rsplit_once(is_gap).map(|(rest, code)| (code, rest));
    let (code, rest) = [label.split_once(is_gap), last].into_iter().flatten().find(|(code, _)| is_code(code))?;
    Some((code, rest.trim_matches(is_gap)))
}
