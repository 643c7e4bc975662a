package org.heedful.demo

import android.content.Context
import android.net.Uri
import org.heedful.Session
import java.io.File

// The session works on files, and the system's picker gives streams.

fun exportTransfer(context: Context, session: Session, target: Uri) = withScratchFile(context) { file ->
    session.exportTransfer(file)
    checkNotNull(context.contentResolver.openOutputStream(target, "wt")).use { out ->
        file.inputStream().use { it.copyTo(out) }
    }
}

/** Hands [use] a copy of what was picked. */
fun withPicked(context: Context, source: Uri, use: (File) -> Unit) = withScratchFile(context) { file ->
    checkNotNull(context.contentResolver.openInputStream(source)).use { read -> file.outputStream().use(read::copyTo) }
    use(file)
}

/** In a folder of its own, since the daily copy must not take away a file that is being shared. */
@Synchronized
private fun withScratchFile(context: Context, use: (File) -> Unit) {
    val folder = File(context.cacheDir, "transfer").apply { deleteRecursively() }.apply { mkdirs() }
    try {
        use(folder.resolve("transfer"))
    } finally {
        folder.deleteRecursively()
    }
}
