package org.heedful.demo

import android.content.ContentProvider
import android.content.ContentValues
import android.content.Context
import android.content.Intent
import android.database.Cursor
import android.database.MatrixCursor
import android.net.Uri
import android.os.ParcelFileDescriptor
import android.provider.OpenableColumns
import java.io.File
import java.io.FileNotFoundException

/** Lets the app that the user picks read the one exported file. */
class SharedFiles : ContentProvider() {
    override fun onCreate() = true

    override fun getType(uri: Uri) = TYPES[uri.lastPathSegment?.substringAfterLast('.')]

    override fun openFile(uri: Uri, mode: String): ParcelFileDescriptor =
        ParcelFileDescriptor.open(find(uri) ?: throw FileNotFoundException(), ParcelFileDescriptor.MODE_READ_ONLY)

    override fun query(
        uri: Uri,
        columns: Array<String>?,
        where: String?,
        args: Array<String>?,
        order: String?,
    ): Cursor? {
        val file = find(uri) ?: return null
        val known = mapOf<String, Any>(OpenableColumns.DISPLAY_NAME to file.name, OpenableColumns.SIZE to file.length())
        val asked = columns ?: known.keys.toTypedArray()
        return MatrixCursor(asked).apply { addRow(asked.map(known::get)) }
    }

    override fun insert(uri: Uri, values: ContentValues?): Uri? = null

    override fun update(uri: Uri, values: ContentValues?, where: String?, args: Array<String>?) = 0

    override fun delete(uri: Uri, where: String?, args: Array<String>?) = 0

    // By listing, so that no address can name a file outside the folder.
    private fun find(uri: Uri) = context?.let(::folder)?.listFiles()?.find { it.name == uri.lastPathSegment }

    internal companion object {
        private val TYPES = mapOf("html" to "text/html", "csv" to "text/csv")

        /** Writes the file in place of the last one, and returns the intent that sends it. */
        fun offer(context: Context, name: String, contents: ByteArray): Intent {
            // An address of its own, or an app that was once given an export could read every later one.
            val file = File(emptyFolder(context), "${System.currentTimeMillis()}-$name")
            file.writeBytes(contents)
            val address = Uri.Builder().scheme("content").authority("${context.packageName}.files").path(file.name)
            return Intent(Intent.ACTION_SEND)
                .setType(TYPES[file.extension])
                .putExtra(Intent.EXTRA_STREAM, address.build())
                .addFlags(Intent.FLAG_GRANT_READ_URI_PERMISSION)
        }

        private fun emptyFolder(context: Context) = folder(context).also { erase(context) }.apply { mkdirs() }

        fun erase(context: Context) {
            folder(context).deleteRecursively()
        }

        private fun folder(context: Context) = File(context.cacheDir, "shared")
    }
}
