package org.heedful.demo

import android.app.job.JobInfo
import android.app.job.JobParameters
import android.app.job.JobScheduler
import android.app.job.JobService
import android.content.ComponentName
import android.content.Context
import android.content.Intent
import android.net.Uri
import android.util.Log
import androidx.core.net.toUri
import org.heedful.CopyState
import org.heedful.android.HeedfulPhone
import org.heedful.copyCheckInterval
import org.heedful.copyState
import org.heedful.utcOffsetSeconds
import java.io.File
import java.time.Instant
import kotlin.concurrent.thread

/** Saves the file for a new phone, every day, to the document that the family chose. */
class DailyCopy : JobService() {
    override fun onStartJob(job: JobParameters): Boolean {
        thread {
            runCatching { saveIfDue(this) }.onFailure { Log.w("Heedful", "the daily copy failed", it) }
            jobFinished(job, false)
        }
        return true
    }

    override fun onStopJob(job: JobParameters) = false

    companion object {
        private const val JOB = 1

        /** Null while it is switched off. */
        fun state(context: Context): CopyState? = mark(context).takeIf(File::exists)?.let {
            copyState(Instant.ofEpochMilli(it.lastModified()), utcOffsetSeconds())
        }

        fun start(context: Context, target: Uri) {
            context.contentResolver.takePersistableUriPermission(target, Intent.FLAG_GRANT_WRITE_URI_PERMISSION)
            save(context, target)
            val job = JobInfo.Builder(JOB, ComponentName(context, DailyCopy::class.java))
            jobs(context).schedule(job.setPeriodic(copyCheckInterval().toMillis()).setPersisted(true).build())
        }

        /** The last copy stays where it is. */
        fun stop(context: Context) {
            jobs(context).cancel(JOB)
            mark(context).delete()
        }

        fun saveIfDue(context: Context) {
            if (state(context)?.isDue == true) save(context, mark(context).readText().toUri())
        }

        private fun save(context: Context, target: Uri) {
            exportTransfer(context, HeedfulPhone.of(context).session, target)
            mark(context).writeText("$target")
        }

        /** It holds the document's address, and was written when the last copy was. */
        fun mark(context: Context) = File(context.noBackupFilesDir, "daily-copy")

        private fun jobs(context: Context) = context.getSystemService(JobScheduler::class.java)
    }
}
