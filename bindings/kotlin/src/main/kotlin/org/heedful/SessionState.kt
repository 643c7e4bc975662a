package org.heedful

/** How things stand in a [Session]. */
data class SessionState(
    /** The monitor's level, score and health; null unless it is running. */
    val status: MonitorStatus?,
    /** What is running is the demo scene, not the microphone. */
    val demo: Boolean,
    /** What the caregiver should know, the gravest first. */
    val warnings: List<Warning>,
) {
    internal constructor(core: SessionSnapshot) :
        this(core.status, core.isDemo, core.warnings.map { Warning.valueOf(it.name) })

    /** The microphone is meant to be on. Whether it hears is in [status]. */
    val listening get() = status != null && !demo
}

/** A reason not to rely on the phone as it is. [WarningKind] says what each means. */
enum class Warning {
    INTERRUPTED,
    MICROPHONE_DENIED,
    CANNOT_NOTIFY,
    SECOND_PHONE_UNREACHABLE,
    BATTERY_LOW,
    JOURNAL_FAILING,
    PROFILE_UNUSABLE,
    MUTED,
    ;

    /** A sentence to show. */
    val text: String get() = warningText(WarningKind.valueOf(name))
}
