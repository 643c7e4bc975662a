### Every text that a family sees, in Fluent. docs/translation.md says how to replace it.

## Numbers, lengths of time and dates

number-group = ,
number-decimal = .
percent = { $number }%
decibels = { $number }{ "\u00A0" }dB
seconds = { $number }{ "\u00A0" }s
minutes = { $number }{ "\u00A0" }min
hours = { $number }{ "\u00A0" }h
# Two units, as in "2 min 5 s".
length-pair = { $large } { $small }
# An alert's shorter form, with an ordinary space.
brief-seconds = { $count } s
brief-minutes = { $count } min
brief-hours = { $count } h
list-pair = { $first }, { $rest }
weekday =
    { $number ->
        [1] Monday
        [2] Tuesday
        [3] Wednesday
        [4] Thursday
        [5] Friday
        [6] Saturday
       *[7] Sunday
    }
weekday-short =
    { $number ->
        [1] Mon
        [2] Tue
        [3] Wed
        [4] Thu
        [5] Fri
        [6] Sat
       *[7] Sun
    }
month =
    { $number ->
        [1] January
        [2] February
        [3] March
        [4] April
        [5] May
        [6] June
        [7] July
        [8] August
        [9] September
        [10] October
        [11] November
       *[12] December
    }
month-short =
    { $number ->
        [1] Jan
        [2] Feb
        [3] Mar
        [4] Apr
        [5] May
        [6] Jun
        [7] Jul
        [8] Aug
        [9] Sep
        [10] Oct
        [11] Nov
       *[12] Dec
    }
# Each date can use $weekday, $wd (short), $day, $month, $mon (short) and $year.
date-full = { $weekday } { $day } { $month } { $year }
date-long = { $day } { $month } { $year }
date-heading = { $weekday } { $day } { $month }
date-medium = { $wd } { $day } { $mon } { $year }
date-short = { $day } { $mon } { $year }
date-in-year = { $wd } { $day } { $mon }
date-day-month = { $day } { $mon }
date-in-month = { $wd } { $day }
date-month-year = { $mon } { $year }
date-year = { $year }
date-weekday = { $weekday }
date-weekday-short = { $wd }
date-range = { $first } to { $last }
date-and-time = { $date }, { $time }
weekday-and-time = { $weekday } { $time }
time = { $hour }:{ $minute }
time-am = { $hour }:{ $minute } am
time-pm = { $hour }:{ $minute } pm
today = Today
yesterday = Yesterday

## Sounds. Each begins a sentence.

protest-cry = Crying
protest-scream = Screaming or shouting
protest-sob = Sobbing
protest-any = Crying or shouting
ambient-appliance = An appliance or other steady noise
ambient-speech = Talking or television
ambient-children = Children’s talk or play
ambient-laughter = Laughter
ambient-music = Music
ambient-dog = A dog
ambient-cat = A cat
ambient-alarm = An alarm or a siren
ambient-clatter = Clatter
ambient-traffic = Traffic
ambient-louder = Louder sound than usual

## Alerts

alert-sustained-title = { $sound } heard
alert-sustained-message = Your child may need support. It may help to check for noise, light or crowding.
alert-repeated-title = { $sound } heard several times
alert-repeated-message = Something may be building up. It may help to check for noise, light or crowding.
alert-scream-title = { $sound } heard
alert-scream-message = Your child may need you. Please check in.
alert-ongoing-title = { $sound } goes on
alert-ongoing-message = Your child may still need support. A quieter, dimmer place may help.
alert-unacknowledged-title = Nobody has answered the last alert
alert-unacknowledged-message = { $sound } was heard a little while ago. Please check in.
alert-stronger-title = { $sound } heard, stronger than before
alert-stronger-message = This is more than at the last alert. Your child may need you. Please check in.
alert-again-title = { $sound } heard again
alert-again-message = It has come and gone since the last alert. Your child may still need support.
alert-heads_up-title = Heads-up: a sound that can be hard
alert-heads_up-message = { $sound } has begun. It has often come before an incident. No protest has been heard.
alert-calm-title = No protest heard for { $minutes } min
alert-calm-message = Heedful has been listening throughout. It cannot notice silent distress.
alert-deaf-title = Heedful cannot hear
alert-deaf-message = No alerts can be raised, because { $cause }. Please check the device, and your child.
alert-hearing_again-title = Heedful can hear again
alert-hearing_again-message = The microphone works again. Whatever happened in between was not heard.
alert-paused-title = Heedful heard nothing for { $length }
alert-paused-message = The device slept or was paused, or its clock was set forward. It is running again. Please check on your child.
alert-battery_low-title = The listening device's battery is at { $percent }%
alert-battery_low-message = Plug it in, or listening will stop.
alert-test-title = Heedful test
alert-test-message = This is a test. Alerts will arrive like this one.
alert-stopped_listening-title = Heedful may have stopped listening
alert-stopped_listening-message = The listener that started at { $started } is no longer in touch. It may be off, or without a network. Please check the device, and your child.
alert-back_in_touch-title = Heedful is back in touch
alert-back_in_touch-message = The listener that started at { $started } is running, and alerts can reach you again.
alert-switched_off-title = Heedful was switched off
alert-switched_off-message = Heedful has stopped listening. No alerts will come until it is started again.
alert-interrupted-title = Heedful has stopped listening
alert-interrupted-message = It ended because { $cause }. No alerts will come until it is started again. Please check the device, and your child.
title-named = { $name }: { $title }
title-demo = Demo: { $title }
title-urgent = Urgent: { $title }
title-late = Late: { $title }
title-passed-on = Not answered: { $title }
title-answered = Answered: { $title }
message-late = From { $time }, { $ago } ago. { $message }
message-answered-by = Another caregiver has answered this alert ({ $name }).
message-answered-here = This alert was answered on the listening device.

## Answers, on every phone. Three must fit side by side in a notification.

button-acknowledge = Got it
button-snooze = Snooze
button-not-a-protest = False alarm
button-television = TV or music

## Causes. Each follows "because", and some are also made into a sentence.

health-starting = no sound has arrived yet
health-listening = listening
health-clipping = the sound is so loud that it is distorted
health-overrun = audio is being lost
health-stalled = no audio is arriving
health-digital_silence = the microphone gives only silence and may be muted
health-microphone_silenced = a call, another app or a privacy switch has silenced the microphone
health-microphone_lost = the microphone is not available
health-too_slow = audio arrives too slowly, so its sample rate is wrong or parts are being dropped
health-too_fast = audio arrives too fast, so its sample rate, channels or sample size are not what was said
health-intermittent = the sound keeps cutting out, as it does with noise suppression or a bad cable
health-repeating = the microphone is stuck and repeats itself
health-garbled = the input is only loud noise, so its format may be wrong
cause-fault = Heedful has stopped on an internal fault
cause-input-closed = its audio input closed
cause-input-failed = its audio input failed
cause-process-ended = the app was closed or the device restarted
cause-service-stopped = Android stopped its service
cause-not-allowed = the app is not allowed to use the microphone
cause-start-failed = listening could not be started
sentence = { $phrase }.

## Warnings and the device's own notifications

warning-interrupted = Heedful was interrupted and is not listening.
warning-microphone_denied = Heedful is no longer allowed to use the microphone.
warning-cannot_notify = Notifications are off, so this phone cannot show alerts.
warning-muted = Do Not Disturb, the volume or the notification settings will keep alerts silent on this phone.
warning-second_phone_unreachable = Alerts are not reaching the second phone.
warning-battery_low = The battery is low. Plug the phone in, or listening will stop.
warning-journal_failing = The history cannot be saved just now. Alerts go on.
warning-profile_unusable = What this phone has learned cannot be used. Alerts go on.
notice-attention = Heedful needs attention
notice-resume = Tap to resume listening
notice-starting = Starting
notice-listening = Listening
notice-not-hearing = Not hearing
notice-snoozed = Alerts are snoozed
notice-stopped = Listening has stopped.
notice-no-audio-kept = No audio is stored or sent.
notice-stop = Stop
snooze-left =
    { $count ->
        [one] Alerts come back in a minute.
       *[other] Alerts come back in { $count } minutes.
    }
channel-urgent = Urgent alerts
channel-alert = Alerts
channel-quiet = Updates
channel-silent = Beside the child (silent)
channel-listening = Listening

## Routes to other phones

route-bad-url = the URL must begin with https:// or http:// and name a server, without spaces
route-has-password = the URL must not hold a user name or password; give an access token instead
route-bad-token = the token may hold only printable ASCII characters, without spaces
route-plain-http = this app sends nothing without encryption, so the server's address must begin with https://
route-unreachable = the server cannot be reached ({ $cause })
route-refused = the server answered { $status }: { $hint }
route-hint-web-page = a web page, so it is not ntfy, or the network wants a login
route-hint-redirect = a redirect; give the address that it leads to
route-hint-no-access = no access; check the token and what it may do
route-hint-old-server = not found; this needs ntfy 2.16 or later
route-hint-not-found = not found; check the URL
route-hint-too-many = too many requests
route-hint-fault = a fault of its own
route-hint-other = a refusal
route-step-failed = { $step } failed: { $problem }
route-step-alert = sending an alert
route-step-watchdog = keeping the "stopped listening" message
route-step-answers = reading acknowledgements
ntfy-advice-android = On Android, so that alerts wake you at night: in the ntfy app, turn on Instant delivery for this topic, and Keep alerting for highest priority. In the system's settings, let ntfy use the battery without limits, and let its High and Max priority channels override Do Not Disturb. To stop the ringing, answer and then swipe the alert away.
ntfy-advice-iphone = On an iPhone, allow ntfy in your Sleep Focus and leave the ringer on. The iPhone app does not replace or clear earlier messages. Its buttons need the phone to be unlocked, and work on the newest message only. With your own server, it is prompt only if the server has upstream-base-url set.

## Lessons

lesson-home = this home's sound
lesson-protest = this child's protest
lesson-happy = this child's happy sounds
lesson-of-sound =
    { $what }, from { $count ->
        [one] { $count } moment
       *[other] { $count } moments
    }
lesson-of-verdicts =
    the journal's verdicts, from { $count ->
        [one] { $count } episode
       *[other] { $count } episodes
    }
lesson-set-aside = { $lesson } ({ $count } set aside as too like crying to ignore safely)
lesson-weakened = { $lesson } (weakened, so that crying like it is still heard)
lesson-not-applied = { $lesson } (not applied: taught with another model)
lesson-nothing-heard = nothing was learned, because less than half a second of sound was heard
lesson-no-protest = nothing was learned, because nothing in this sound is like crying, screaming or shouting

## Moving to a new phone

transfer-foreign = this is not a file that Heedful made for another device, or it is damaged
transfer-newer = this file is from a newer Heedful; update the app first
transfer-not-empty = this phone has a history or lessons of its own; erase everything on it first

## Several homes

homes-here = This home
homes-other = Home { $id }

## The report

report-title = Verbal protest report
report-lead = Crying, screaming and shouting noticed by Heedful
report-simulated = Simulated data. This page describes no real child.
report-footer = Made by Heedful { $version } from a journal that holds no audio. Times are those of the local clock when each record was made.
report-empty-title = Nothing was listened to
report-empty = The journal has no listening for this time. That says nothing about how calm it was.
report-empty-away = The child was away during all the listening of this time.
report-incidents = Incidents
report-unreviewed = { $count } not reviewed
report-confirmed = { $count } confirmed
report-added = { $count } added by a caregiver
report-only-seen = and { $count } more only seen
report-rate = Rate of incidents
report-protest-minutes = Minutes of protest
report-per-listened-hour = per listened hour
report-unreliable = unreliable: too little listening
report-time-listened = Time listened
report-days-listened =
    { $count ->
        [one] on this day
       *[other] on { $listened } of { $count } days
    }
report-limits = What this record cannot know
report-limit-who-title = Who made a sound.
report-limit-who = A sibling, a pet or a television may be counted, until a caregiver marks it.
report-limit-silent-title = Silent distress.
report-limit-silent = A shutdown is here only if a caregiver added it. A quiet hour may still have been a hard one.
report-limit-meaning-title = What it means.
report-limit-meaning = The detector makes mistakes, diagnoses nothing, and has not been validated on autistic children. An incident is a sign that a child may have needed support.

report-by-hour = Hour by hour
report-changed = What changed
change-too-little = There is too little yet to say whether anything changed.
change-none = No change in the rate of incidents stands out from chance.
change-less-by = Incidents were { $percent } less frequent in { $later } than in { $earlier }.
change-less = Incidents were less frequent in { $later } than in { $earlier }.
change-more-by = Incidents were { $percent } more frequent in { $later } than in { $earlier }.
change-more = Incidents were far more frequent in { $later } than in { $earlier }.
withheld-home = No claim is made for { $later } against { $earlier }, because they were heard in different homes.
withheld-detector = No claim is made for { $later } against { $earlier }, because the detector’s model, sensitivity or lessons changed.
withheld-review = No claim is made for { $later } against { $earlier }, because the difference may come from which incidents caregivers reviewed, added or merged.
withheld-presence = No claim is made for { $later } against { $earlier }, because the child may have been away in the quiet times, and nobody has marked whether that was so.
not-compared = not compared
change-method = The rate ratio compares a row with the one above, at the same times of day and with the same detector; 1 is no change. In brackets is its { $confidence } interval, which allows for hard days. A change does not show what caused it.
phase-named = “{ $name }”
phase-first-half = First half
phase-first-half-in-sentence = the first half
phase-second-half = Second half
phase-second-half-in-sentence = the second half of this time
phase-before = Before
phase-before-in-sentence = the days before
phase-between = No phase
phase-between-in-sentence = the days without a phase
column-listened = Listened
column-per-hour = Per hour
column-protest-per-hour = Minutes of protest per hour
column-ratio = Rate ratio
column-in-protest = In protest
column-only-seen = Only seen
column-home = Home
column-day = Day
column-week = Week from
column-month = Month
column-year = Year
with-interval = { $value } ({ $low } to { $high })
with-lower-bound = – (at least { $low })
too-little = too little

report-before = What came before
precursor-too-little = There is too little yet to say whether some sound comes before incidents.
precursor-none = No sound stands out before the { $count } incidents that could be compared with other minutes. That may be too little to show one.
precursor-found = { $sound } was heard before { $with } of { $count } incidents, and before { $control } of other minutes at those times of day.
precursor-interval = The 95% interval for the incidents is { $low } to { $high }.
precursor-caveat = A sound that comes first need not be the cause.
precursor-unconfirmed = No claim is made for these sounds, because they can be mistaken for protest and too few incidents after them are confirmed: { $sounds }.
precursor-rise = Without the child’s own protest, the minute before was typically { $rise } from the usual level. Within 3 dB is about as usual.
report-helped = What helped
report-no-helped = No incident has been tagged with what helped.
report-tags = Incidents with each of the caregiver’s tags
report-more-tags =
    { $count ->
        [one] The journal’s export has one more tag.
       *[other] The journal’s export has { $count } more tags.
    }
trial-less = The message “{ $name }” was followed by { $length } less protest than the reference.
trial-more = The message “{ $name }” was followed by { $length } more protest than the reference.
trial-too-little = There is too little yet to compare the trial’s messages.
trial-none = No message of the trial stands out from chance.
trial-message = Message
trial-alerts = Alerts
trial-protest = Protest
trial-difference = Difference, s
trial-reference = reference
trial-method =
    Mean protest in the { $count ->
        [one] minute
       *[other] { $count } minutes
    } after an alert, whose message was drawn at random.
trial-interval = In brackets is the { $confidence } interval.

report-abc = Antecedent, behaviour and consequence
report-day-notes = Notes on days
report-filter = Only incidents tagged { $tags }.
report-observed = What caregivers observed
report-observed-note =
    From { $count ->
        [one] the one incident
       *[other] the { $count } incidents
    } that a caregiver added or wrote about. An incident can have several tags, or none.
report-settings = Setting
report-intensity = Intensity
intensity =
    { $number ->
        [1] { $number }, mild
        [5] { $number }, the most
       *[other] { $number }
    }
report-sequences = What came before, and what followed
report-sequences-note = Incidents with both tags. A pattern is a lead for an assessment, and does not show what a behaviour is for.
report-homes = By home
report-homes-note = Each home has its own microphone and its own hours, so a difference between them need not be one in the child.
abc-when = When
abc-before = Before
abc-behaviour = Behaviour
abc-followed = What followed
abc-setting = Setting:
abc-seen-by = Seen by:
abc-helped = Helped:
abc-silent = silent
abc-seen = seen, not heard
abc-intensity = intensity { $number } of 5

report-week = By weekday and hour
report-week-note = Incidents per listened hour, with all weeks taken together.
chart-label = Bars of incidents per listened hour, above bars of time listened
chart-rate = Incidents per listened hour
chart-unreliable = Unreliable: under { $length } listened
chart-calm = Listened, none heard
chart-none-heard = None heard
chart-unheard = Not listened to
chart-up-to = up to { $number }
chart-months-left-out = Months in which nothing was listened to are not drawn.
chart-cell-unheard = { $name }: not listened to
chart-cell-away = { $name }: the child was away
chart-cell-also-seen = { $cell }; { $count } only seen
chart-only-seen = Only seen, and in no rate
chart-cell =
    { $name }: { $count ->
        [one] { $count } incident
       *[other] { $count } incidents
    } in { $length } listened

report-lengths = How long incidents lasted
report-lengths-note = The median is { $median }, and the longest { $longest }. An incident ends after two minutes without protest.
report-lengths-seen = Incidents that were only seen are included.
report-cut-short =
    The listener stopped unexpectedly during { $count ->
        [one] one incident
       *[other] { $count } incidents
    }, which may have lasted longer.
report-no-lengths = No incident has a known duration.
bin-under = under { $below }
bin-between = { $from } to { $below }
bin-over = { $from } or more
report-coverage = Coverage
coverage-listened = Listened to
coverage-away = Child away
coverage-presence-unknown = For { $share } of the listened time, nobody has said whether the child was at home.
coverage-stalled = No audio arrived
coverage-muted = Microphone muted or dead
coverage-overrun = Audio lost under load
coverage-off = Switched off, or erased
coverage-days =
    { $count ->
        [one] Of one whole day.
       *[other] Of { $count } whole days.
    }
coverage-overlap = Listeners or recordings overlapped for { $length }, which is counted once.
report-review = The caregiver’s review
review-unreviewed = Not reviewed
review-right = Confirmed
review-missed = Missed by the detector
review-not-listening = Seen while not listening
review-away = Heard while the child was away
review-silent = Silent
review-false-alarm = False alarm
review-television = Television or music
review-someone-else = Someone else
review-counted = counted
review-left-out = in no rate
review-alerts = Alerts about protest: { $raised } raised, { $acknowledged } of them acknowledged, and { $held } held back.
review-deaf = Warnings that the monitor could not hear: { $count }.
report-figures = In figures

## The apps: words on several screens

back = Back
cancel = Cancel
done = Done
dismiss = Dismiss
open-phone-settings = Open the phone’s settings
failure = That did not work. Please try again.
failure-storage = Heedful cannot read or save its files. The phone may be full.
failure-not-listening = Start listening first.
failure-microphone = The microphone cannot be used just now. Another app may have it.
tab-home = Home
tab-history = History
tab-insights = Insights
tab-settings = Settings

## The apps: home

home-off = Not listening
home-off-detail = You will get no alerts.
home-interrupted = Listening was cut off
home-interrupted-detail = Nothing has been heard since then.
home-starting = Starting
home-listening = Listening
home-listening-detail = You will be told of crying or shouting.
home-beside-child = This phone stays silent. Alerts go to the second phone.
home-heard = Heard something
home-heard-now = Crying or shouting, right now.
home-heard-earlier = An alert is waiting for you.
home-cannot-hear = Cannot hear
home-snoozed = Snoozed
home-demo = This is a demo with made-up sound. Nothing is kept or sent.
home-start = Start listening
home-resume = Start listening again
home-snooze = Snooze alerts for { $minutes } min
home-end-snooze = End the snooze
home-retry = Try the microphone again
home-stop-demo = Stop the demo
home-stop = Stop listening
home-stop-question = Stop listening?
home-play-demo = Play demo scene
home-sound-level = Sound in the room
home-input = Microphone: { $name }
home-built-in = this phone’s own
home-headset = a headset
home-not-allowed = Heedful is not allowed to use the microphone.
home-alert-time = Alert at { $time }
home-missed = You missed one just now
missed-learned = Heedful has added it to History and learned from the last minute, and erasing it there undoes both.
missed-nothing-to-learn = It is in History, but the last minute held nothing that Heedful could learn from.
missed-not-listening = It is in History, but Heedful was not listening and so learned nothing.
missed-not-learned = It is in History, but Heedful could not learn from it.
missed-not-recorded = Heedful has learned from the last minute, but it keeps no history here.
missed-again = You said so less than a minute ago, and once is enough.
damaged-title = The settings cannot be read
damaged-text = Your history is kept. Please go through the first steps again, and pair any second phone anew.
damaged-action = Set up again
too-new-text = They were saved by a newer Heedful. Please update the app.

## The apps: history

history-empty = Nothing yet. When Heedful hears crying or shouting, it will show here.
history-older = Show older
history-add = Add one that you saw
history-days = Day notes and phases
history-unsure = Sounds that Heedful was unsure of
history-unsure-text = These are in no figure. If one was your child, say so, and it becomes an incident.
history-unsure-empty = There are none.
incident-unsure = Perhaps crying or shouting, { $length }
incident-notes-only = Only your notes are left
incident-seen = Added by you
incident-silent = Silent, added by you
incident-going-on = still going on
incident-cut-off = listening was cut off
incident-details = Add details
incident-question = What was it?
incident-right = My child
incident-false-alarm = False alarm
incident-television = Television or music
incident-someone-else = Someone else
incident-heard-before = Heard just before: { $sounds }
incident-heard-around = Also heard: { $sounds }
incident-loudness = How loud it was, over { $length }. No sound is kept.
incident-correct = Change when it was
correct-save = Save
correct-undo = Undo the change
incident-intensity = How hard was it, from 1 to 5?
incident-intensity-level = { $count }
incident-note = Your notes
incident-own-tag = Add your own
incident-add-tag = Add
incident-erase = Erase this incident
incident-erase-question = Erase this incident?
incident-erase-text = Its notes go too. This cannot be undone.
erase-confirm = Erase
add-day = On which day?
add-when = When did it begin?
add-minutes = For how many minutes?
add-silent = My child made no sound
add-confirm = Add it
tags-before = What came before?
tags-behaviour = What did your child do?
tags-followed = What happened next?
tags-helped = What helped?
tags-setting = Where was it?
tags-seen_by = Who saw it?
# Tags that are offered at first, with | between them.
offered-before = loud noise|change of plan|tired|hungry|asked to do something|could not have something|attention was elsewhere
offered-behaviour = covered ears|cried|hid|ran off|hurt themselves|hurt someone else
offered-followed = left the room|was comforted|task put off|task went on|got what they wanted|got attention
offered-helped = quiet room|headphones|a hug|time alone
offered-setting = bedroom|kitchen|bath time|outside
offered-seen_by = parent|grandparent|teacher

## The apps: days and presence

days-day = Day
days-note = What was special about this day?
days-phases = Phases
days-phases-text = A phase is a time that you name, such as a new school. The report compares it with the time before.
days-phase-name = Name of a new phase
days-begin = Begin it on this day
days-end = End it on this day
days-remove = Remove
days-remove-question = Remove this phase?
days-remove-text = Its incidents and notes stay.
days-since = Since { $day }
presence-title = When your child is away
presence-text = An empty house is quiet, and would pass for calm. Time away is left out of the figures. Alerts still come.
presence-away = My child is away
presence-away-text = Alerts still come.
presence-week = Away each week
presence-week-text = At all other times your child counts as at home. For a whole day, choose midnight twice.
presence-from = From
presence-until = Until
presence-save = Save, from today on
presence-save-always = Save, for past days too
presence-saved = The week is saved.
presence-days = Other days
presence-first = First day
presence-last = Last day
presence-mark-away = Away
presence-mark-home = At home
presence-mark-usual = As in other weeks
presence-was-away = Away: { $when }
presence-was-home = At home: { $when }
presence-was-usual = As in other weeks: { $when }

## The apps: insights

insights-week = The last 7 days
insights-count =
    { $count ->
        [0] No incidents
        [one] One incident
       *[other] { $count } incidents
    }
insights-listened = in { $length } of listening
insights-also-seen =
    { $detail }, and { $count ->
        [one] one more
       *[other] { $count } more
    } that you saw
insights-not-listened = Heedful has not listened in these days.
insights-unheard-key = A dash is a day without listening.
insights-false-alerts = False alerts a day, for each 24 hours of listening: { $then } at first, { $now } now.
insights-false-alerts-range = { $low } to { $high }
insights-false-alerts-unreviewed = { $line } It depends on the alerts that you have not marked in History.
insights-false-alerts-review = Mark this week’s alerts in History, to see whether fewer are false than at first.
insights-patterns = In the last three months
insights-helped =
    { $tag }: { $count ->
        [one] once
       *[other] { $count } times
    }
insights-report = Report for a clinician
insights-period-month = 30 days
insights-period-all = Everything
insights-view = View the report
insights-share = Share the report
insights-share-table = Share as a spreadsheet
insights-share-warning = What you share includes your notes, and Heedful cannot erase it afterwards.

## The apps: first run

step = Step { $count } of 3
welcome-title = Welcome to Heedful
welcome-text = Heedful listens for crying and shouting, and tells you when your child may need you.
welcome-private-title = Sound is never recorded or sent
welcome-private = This phone keeps times, loudness, a few numbers that describe each sound, and your notes. You can erase them.
welcome-mistakes-title = It makes mistakes
welcome-mistakes = It will miss some distress and raise some false alarms. It has not been tested on autistic children, and it cannot notice silent distress.
welcome-supervision-title = It does not replace you
welcome-supervision = It is not a medical or emergency device. No alert does not mean that all is well.
welcome-agree = I understand
welcome-import = Bring everything from my old phone
place-title = Where will this phone be?
place-with-child = It stays with my child
place-with-child-text = Heedful makes no sound on it, and alerts go to a second phone. Silence its calls and other apps yourself.
place-with-me = It stays with me
place-with-me-text = Alerts sound on this phone. It must be near enough to hear your child.
pair-title = Pair a second phone
pair-android = Android
pair-iphone = iPhone
pair-steps-android = Install the free ntfy app on the second phone. Then scan this code with its camera.
pair-steps-iphone = Install the free ntfy app on the second phone. Scan this code to copy the name below, and subscribe to that name in ntfy.
pair-code = A code for the second phone to scan
pair-name = The name to subscribe to
pair-secret = Anyone with this code or name can read the alerts. Their words and times pass through the server, and from ntfy.sh through Google and Apple. Sound never does.
pair-own-server = Use my own server
pair-server = Server
pair-token = Access token, if it needs one
pair-test = Send a test alert
pair-test-urgent = Send an urgent test alert
pair-lock = Go back to ntfy’s list of subscriptions, and allow notifications if it asks. Then lock that phone.
pair-lock-again = Swipe that alert away, and lock the second phone again.
pair-sent = The test alert is on its way. Did the locked phone ring?
pair-arrived = Yes, it rang
pair-silent = No
pair-silent-text = An alert that does not ring will not wake you. Go through these steps again.
pair-night-title = So that it wakes you at night
pair-night-android = In ntfy, turn on Instant delivery and Keep alerting for highest priority. In the phone’s settings, let ntfy override Do Not Disturb and use the battery without limits. An alert then rings until you swipe it away.
pair-night-iphone = Allow ntfy in your Sleep Focus, and leave the ringer on.
check-title = Can it hear the room?
check-cry-text = This phone plays a few seconds of made-up crying, and must detect it. Turn the volume up, and do this while your child cannot hear it. It is kept out of the history.
check-cry-start = Play the test cry
check-cry-waiting = Listening for the test cry
check-cry-heard = Heedful detected the cry
check-cry-missed = Heedful did not detect the cry
check-cry-missed-text = Turn the volume up, take off any headphones, and uncover the microphone.
check-text = Now put this phone where it will stay. Tap the button, go to where your child will be, and say something in your usual voice.
check-start = Check the distance
check-waiting = Say something now
check-heard = Heedful heard you
check-heard-text = It goes on listening.
check-faint = Heedful did not hear you
check-faint-text = Move the phone closer, uncover it, or turn other sound down.
check-again = Try again
check-skip = Skip for now

## The apps: settings

settings-alerts = Alerts
settings-sensitivity = How readily it alerts
sensitivity-low = Less readily: fewer false alarms, more misses
sensitivity-medium = In between
sensitivity-high = More readily: fewer misses, more false alarms
settings-quiet = Quiet hours
settings-quiet-text = You are still alerted after a minute of crying, or if Heedful cannot hear.
settings-quiet-from = From
settings-quiet-until = Until
settings-heads-up = Heads-up
settings-heads-up-text = A gentle notice when a sound begins that often comes before your child’s incidents.
settings-advice = Your own advice
settings-advice-text = Shown in alerts in place of the usual words, such as “Try the ear defenders.”
settings-test = Raise a test alert
settings-phones = Phones
settings-stop-first = Stop listening to change these.
settings-remove-phones =
    { $count ->
        [one] Remove the second phone
       *[other] Remove the { $count } other phones
    }
settings-remove-question = Send alerts to no other phone?
settings-remove-text = Alerts will then sound on this phone, so do not leave it beside your child.
settings-remove = Remove
settings-native-capture = Capture through Oboe
settings-teach = Teach Heedful
settings-data = Your data
settings-move = Move to a new phone
settings-move-text = Makes one file with your history, lessons and settings. Keep it private. Second phones must be paired again.
settings-copy = Save a copy every day
settings-copy-text = Your history is in no backup of this phone. Choose a private place, such as your cloud drive. The copy is not locked.
copy-never = No copy has been saved yet.
copy-saved = Last saved { $when }.
copy-late = No copy has been saved since { $when }. Switch this off and on to choose the place again.
settings-merge = Add the history of another home
settings-merge-text = Open the file that the other phone saved. Doing so again adds only what is new.
settings-merged = The other home’s history has been added.
settings-about = About Heedful
settings-erase = Erase everything
settings-erase-question = Erase everything?
settings-erase-text = This stops listening, and erases the history, notes, lessons and settings. It cannot be undone.
teach-text = Heedful can learn your child and your home. It keeps no sound, and every lesson can be undone. Never provoke distress to teach it.
teach-protest = The last minute held my child’s distress
teach-happy = The last minute was happy or self-soothing
teach-home = The last 5 minutes were our ordinary home
teach-answers = Your answers to alerts and in History teach it by themselves. Taking an answer back undoes that.
teach-learned = Learned so far
teach-nothing = Nothing yet.
teach-undo = Undo the last lesson
teach-forget = Forget every lesson
teach-forget-question = Forget every lesson?
teach-forget-text = Heedful will listen as it did at first. This cannot be undone.
taught-home = Your ordinary home
taught-protest = Your child’s distress
taught-happy = Your child’s happy sounds
taught-reviews = Your answers in History
taught-weakened = { $lesson } (used in part, so that crying is still heard)
taught-unused = { $lesson } (no longer used)
