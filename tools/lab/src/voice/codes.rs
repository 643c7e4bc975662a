//! What speakers are called in annotations: plain words, and the codes of CHAT, LENA, ACLEW and voice type classifiers.

use crate::sheet::key;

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
    names.split(' ').any(|known| known == name)
}

pub(super) fn is_child(name: &str) -> bool {
    is_in(CHILD, name)
}

/// A kind of vocalization, and so no speaker.
pub(super) fn is_type(label: &str) -> bool {
    is_in(TYPES, label)
}

fn has_other_word(name: &str) -> bool {
    key(name).split('_').any(|word| is_in(OTHER_WORDS, word))
}

pub(super) fn is_other_speaker(name: &str) -> bool {
    has_other_word(name) || is_in(OTHER_CODES, name)
}

/// A child says "ma" and "dad" too, so as a label a code counts only in capitals, and with three signs or more.
pub(super) fn is_speaker_label(label: &str) -> bool {
    let is_code = label.trim().len() >= 3 && !label.contains(char::is_lowercase) && is_in(OTHER_CODES, label);
    is_child(label) || has_other_word(label) || is_code
}
