package org.heedful

/** What a [Session] keeps, all in one folder. Every call may block on the disk. */
class Storage internal constructor(private val core: SessionCore, loadModel: () -> Model) {
    internal val openJournal = lazy { Journal(core.journalPath()) }
    internal val model by lazy(loadModel)

    /** The setup that was saved last, or null on the first run. */
    val savedSetup: Setup? get() = core.savedSetup()

    /** The record of episodes and alerts. It can be read and annotated while listening. */
    val journal: Journal by openJournal

    /** What has been learned on this phone. A running monitor follows changes to it within 5 s. */
    val profile: Profile by lazy { Profile(core.profilePath(), model) }
}
