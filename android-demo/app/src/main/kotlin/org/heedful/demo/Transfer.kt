package org.heedful.demo

import android.content.Context
import android.net.Uri
import org.heedful.Session
import java.io.File

// The session works on files, and the system's picker gives streams.

fun exportTransfer(context: Context, session: Session, target: Uri) = withScratchFile(context) { file ->
    session.exportTransfer(file)
    checkNotNull(context.contentResolver.openOutputStream(target)).use { out ->
        file.inputStream().use { it.copyTo(out) }
    }
}

fun importTransfer(context: Context, session: Session, source: Uri) = withScratchFile(context) { file ->
    checkNotNull(context.contentResolver.openInputStream(source)).use { read -> file.outputStream().use(read::copyTo) }
    session.importTransfer(file)
}

private fun withScratchFile(context: Context, use: (File) -> Unit) {
    val file = SharedFiles.emptyFolder(context).resolve("transfer")
    try {
        use(file)
    } finally {
        file.delete()
    }
}
