package org.heedful.demo

import android.app.DatePickerDialog
import android.app.job.JobScheduler
import android.content.DialogInterface
import org.heedful.DayRange
import org.heedful.Journal
import org.heedful.dayWords
import org.heedful.utcOffsetSeconds
import org.junit.Test
import org.robolectric.shadows.ShadowDialog
import java.io.File
import java.time.Duration
import java.time.Instant
import java.time.LocalDate
import java.time.ZoneId
import kotlin.test.assertEquals
import kotlin.test.assertFalse
import kotlin.test.assertTrue

/** What a behaviour analyst asks a family to keep. */
class RecordTest : AppTest() {
    private val journal get() = session.storage.journal
    private val lastWeek = LocalDate.now().minusDays(7)

    @Test
    fun `a seen incident gets a day and a length, which can be corrected`() {
        launchReady()
        listOf("History", "Add one that you saw").forEach(::tap)
        choose("On which day?", lastWeek)
        type("For how many minutes?", "20")
        listOf("Add it", "hurt themselves", "Change when it was").forEach(::tap)
        val facts = {
            incidents().single().run {
                start.time.atZone(ZoneId.systemDefault()).toLocalDate() to duration?.toMinutes()
            }
        }
        assertEquals(lastWeek to 20L, facts())
        choose("On which day?", lastWeek.minusDays(1))
        type("For how many minutes?", "5")
        listOf("Save", "Change when it was").forEach(::tap)
        assertEquals(lastWeek.minusDays(1) to 5L, facts())
        tap("Undo the change")
        see("Your notes")
        assertEquals(lastWeek to 20L, facts())
        assertEquals(listOf("hurt themselves"), incidents().single().record.behaviour)
    }

    @Test
    fun `what another writer adds or erases shows with no tap`() {
        launchReady()
        tap("History")
        see("Nothing yet")
        Journal(File(app.noBackupFilesDir, "heedful/journal.db").path).use { other ->
            val id = other.addIncident(Instant.now(), utcOffsetSeconds(), null, true)
            see("Silent, added by you")
            other.eraseIncident(id)
            see("Nothing yet")
        }
    }

    @Test
    fun `each day has its own note, and a phase is begun and ended`() {
        launchReady()
        listOf("History", "Day notes and phases").forEach(::tap)
        type("What was special about this day?", "A cold")
        choose("Day", lastWeek)
        seeNo("A cold")
        type("What was special about this day?", "New school")
        type("Name of a new phase", "School")
        listOf("Begin it on this day", "End it on this day").forEach(::tap)
        seeNo("End it on this day")
        assertEquals(listOf("New school", "A cold"), journal.dayNotes(DayRange()).map { it.text })
        assertEquals("$lastWeek", journal.phases().single().lastDay)
    }

    @Test
    fun `the child is marked as away, and an alert still comes`() {
        listen()
        tap("My child is away")
        see("Alerts still come")
        room.cry()
        awaitNotification("PROTEST")
        listOf("History", "When your child is away", "Tuesday", "Save, from today on", "Dismiss").forEach(::tap)
        choose("First day", lastWeek)
        tap("At home")
        see("At home: ")
        val page = journal.presencePage()
        assertEquals(true to listOf("Tuesday"), page.isAway to page.week.filter { it.isAway }.map { it.label })
    }

    @Test
    fun `a copy is saved each day, another home's is merged, and erasing stops the copying`() {
        launchReady()
        val copy = File(app.filesDir, "copy")
        val jobs = app.getSystemService(JobScheduler::class.java)
        listOf("Settings", "Save a copy every day").forEach(::tap)
        pick(copy)
        see("Last saved")
        assertTrue(jobs.allPendingJobs.single().isPersisted)

        val other = File(app.filesDir, "other.db")
        Journal(other.path).use { it.addIncident(Instant.now(), utcOffsetSeconds(), null, true) }
        repeat(2) {
            tap("Add the history of another home")
            pick(other)
            tap("Dismiss")
        }
        val copied = {
            DailyCopy.saveIfDue(app)
            Journal(File(app.filesDir, "${System.nanoTime()}.db").path).use {
                it.mergeFile(copy.path)
                it.incidents(DayRange(), 9u).size
            }
        }
        assertEquals(1 to 0, incidents().size to copied())
        DailyCopy.mark(app).setLastModified(Instant.now().minus(Duration.ofDays(1)).toEpochMilli())
        assertEquals(1, copied())

        listOf("Erase everything", "Erase").forEach(::tap)
        see("I understand")
        assertFalse(DailyCopy.mark(app).exists() || jobs.allPendingJobs.any())
    }

    private fun choose(label: String, day: LocalDate) {
        tap(label)
        val dialog = ShadowDialog.getLatestDialog() as DatePickerDialog
        dialog.updateDate(day.year, day.monthValue - 1, day.dayOfMonth)
        dialog.getButton(DialogInterface.BUTTON_POSITIVE).performClick()
        see(dayWords("$day"))
    }
}
