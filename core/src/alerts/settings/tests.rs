use jiff::civil::time;

use super::*;

#[test]
fn empty_file_gives_the_defaults_without_quiet_hours() {
    assert_eq!(Settings::from_toml(""), Ok(Settings::default()));
    assert_eq!(Settings::default().quiet_hours, None);
}

#[test]
fn file_from_a_windows_editor_is_read_and_survives_a_round_trip() {
    let text = "\u{feff}sensitivity = 'high'\r\ncooldown_seconds = 90\r\n[quiet_hours]\r\nfrom = 22:00:00\r\n\
                until = '07:30'\r\n[messages]\r\nhearing_again = 'Maya’s room 🎧'\r\n";
    let settings = Settings::from_toml(text).unwrap();
    let expected = Settings {
        sensitivity: Sensitivity::High,
        cooldown_seconds: 90.0,
        quiet_hours: Some(QuietHours { from: time(22, 0, 0, 0), until: time(7, 30, 0, 0) }),
        messages: [(Stage::HearingAgain, "Maya’s room 🎧".into())].into(),
        ..Settings::default()
    };
    assert_eq!(settings, expected);
    assert_eq!(Settings::from_toml(&settings.to_toml()), Ok(settings));
}

#[test]
fn bad_setting_names_its_key_and_what_is_allowed() {
    let long_title = format!("titles.calm = '{}'", "x".repeat(101));
    for (text, key, allowed) in [
        ("cooldown_seconds = -1", "cooldown_seconds", "from 0 to 3600"),
        ("cooldown_seconds = nan", "cooldown_seconds", "from 0 to 3600"),
        ("cooldown_seconds = '5m'", "cooldown_seconds", "from 0 to 3600"),
        ("deaf_after_seconds = 0", "deaf_after_seconds", "from 1 to 600"),
        ("repeated_episodes = 1", "repeated_episodes", "from 2 to 100, or 0 for off"),
        ("repeated_episodes = -2", "repeated_episodes", "from 2 to 100"),
        ("sensitivity = 'loud'", "sensitivity", r#""low", "medium" or "high""#),
        ("cooldown = 5", "cooldown", "`cooldown_seconds`"),
        ("quiet_hours = { from = '25:00', until = '07:00' }", "quiet_hours.from", r#""00:00" to "23:59""#),
        ("quiet_hours = { from = 22, until = '07:00' }", "quiet_hours.from", "in quotes"),
        ("quiet_hours = { from = '22:00' }", "quiet_hours", r#"until = "07:00""#),
        ("quiet_hours = { from = '22:00', until = '22:00' }", "quiet_hours", "must differ"),
        ("messages.screem = 'x'", "messages", "`scream`"),
        ("messages.hearing_again = ' '", "messages.hearing_again", "1 to 500 characters"),
        ("name = ' '", "name", "1 to 40 characters"),
        (&long_title, "titles.calm", "1 to 100 characters"),
    ] {
        let error = Settings::from_toml(text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("setting `{key}")) && error.contains(allowed), "{text}: {error}");
    }
}

#[test]
fn broken_toml_names_the_line() {
    let error = Settings::from_toml("calm_minutes = 5\nsensitivity = high").unwrap_err().to_string();
    assert!(error.contains("line 2") && error.contains("sensitivity"), "{error}");
}

#[test]
fn a_file_with_the_retired_keys_still_opens() {
    let settings = Settings::from_toml("scream_confidence = 0.9\nscream_level_dbfs = -22\ncalm_minutes = 5").unwrap();
    assert_eq!(settings, Settings { calm_minutes: 5.0, ..Settings::default() });
}
