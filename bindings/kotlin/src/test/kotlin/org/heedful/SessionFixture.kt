package org.heedful

import org.heedful.testing.EventLog
import org.heedful.testing.FakeDevice
import org.heedful.testing.FakeMicrophone
import org.heedful.testing.Reference
import org.heedful.testing.eventually
import java.io.File
import java.nio.file.Files
import kotlin.test.AfterTest

abstract class SessionFixture {
    protected val folder: File = Files.createTempDirectory("heedful").toFile()
    protected val device = FakeDevice()
    protected val microphone = FakeMicrophone()
    protected val session = Session(folder, device)
    protected val log = EventLog(session)

    @AfterTest
    fun cleanUp() {
        session.close()
        folder.deleteRecursively()
    }

    protected fun hearCrying(): Notice {
        session.start(microphone)
        microphone.feed(Reference.audio)
        return device.await(NoticeTopic.PROTEST)
    }

    protected fun awaitHealth(health: Health) = eventually("$health") { session.state.status?.health == health }
}
