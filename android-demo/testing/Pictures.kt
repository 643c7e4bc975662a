package org.heedful.testing

import android.graphics.Bitmap
import android.graphics.BitmapFactory
import android.graphics.Canvas
import android.graphics.Color
import android.graphics.Path
import android.view.View
import java.io.ByteArrayOutputStream
import java.io.File
import java.nio.ByteBuffer
import java.util.zip.CRC32
import java.util.zip.DeflaterOutputStream
import kotlin.math.abs
import kotlin.test.assertEquals

/** Processors round a blend differently, by up to this many of a colour's 255 steps. */
private const val ROUNDING = 2

/** A smoothed edge may be saved this far from its colour, so that a palette holds the picture. An area is exact. */
private const val EDGE = 8

/** Draws a view. It needs native graphics. */
fun View.picture(round: Boolean = false): Bitmap = Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888).also {
    val canvas = Canvas(it).apply { drawColor(Color.GRAY) }
    if (round) canvas.clipPath(Path().apply { addCircle(width / 2f, width / 2f, width / 2f, Path.Direction.CW) })
    draw(canvas)
}

fun Bitmap.pixels() = IntArray(width * height).also { getPixels(it, 0, width, 0, 0, width, height) }

/**
 * Fails unless the baselines of this [style] are just these [pictures]. One that differs goes to `target/screens`,
 * with a copy on which the changes are marked. While renewing, it takes the baseline's place.
 */
fun assertBaselines(style: String, pictures: Map<String, Bitmap>) {
    val folder = folder("heedful.baselines").resolve(style)
    val names = pictures.keys + folder.listFiles().orEmpty().map { it.nameWithoutExtension }
    val wrong = mutableListOf<String>()
    for (name in names) {
        val (file, now) = folder.resolve("$name.png") to pictures[name]
        val before = if (file.exists()) BitmapFactory.decodeFile(file.path) else null
        val marked = if (now != null && before?.width == now.width) markChanges(before, now) ?: continue else null
        if (System.getProperty("heedful.renew").toBoolean()) {
            if (now == null) file.delete() else now.save(file)
        } else {
            now?.save(folder("heedful.screens").resolve("$style-$name.png"))
            marked?.save(folder("heedful.screens").resolve("$style-$name-changes.png"))
            wrong += name
        }
    }
    assertEquals(emptyList(), wrong, "Look at $style-* in target/screens. If that is meant, run make renew-screens")
}

/** Null if nothing has changed. */
private fun markChanges(before: Bitmap, now: Bitmap): Bitmap? {
    val (old, new) = before.pixels() to now.pixels()
    val changed = new.indices.filter {
        it >= old.size || distance(old[it], new[it]) > ROUNDING + if (new.isInArea(it, now.width, 3)) 0 else EDGE
    }
    changed.forEach { new[it] = Color.MAGENTA }
    if (changed.isEmpty() && old.size == new.size) return null
    return Bitmap.createBitmap(new, now.width, now.height, Bitmap.Config.ARGB_8888)
}

private fun folder(property: String) = File(checkNotNull(System.getProperty(property)))

private fun distance(a: Int, b: Int) =
    if (a == b) 0 else (0..16 step 8).maxOf { abs((a shr it and 255) - (b shr it and 255)) }

private fun IntArray.isInArea(at: Int, width: Int, reach: Int) =
    (1..reach).all { getOrNull(at - it) == get(at) && getOrNull(at - it * width) == get(at) }

/** A PNG with a palette is a third of the size, and Android cannot write one. */
private fun Bitmap.save(file: File) {
    val pixels = pixels()
    val palette = pixels.filterIndexed { at, _ -> at == 0 || pixels.isInArea(at, width, 1) }.distinct().toMutableList()
    val places = pixels.distinct().associateWith { color ->
        if (palette.none { distance(it, color) <= EDGE }) palette += color
        palette.indices.minBy { distance(palette[it], color) }
    }
    check(palette.size <= 256) { "$file has too many colours" }
    val rows = ByteArrayOutputStream()
    DeflaterOutputStream(rows).buffered().use { out ->
        for (row in pixels.asList().chunked(width)) (listOf(0) + row.map(places::getValue)).forEach(out::write)
    }
    fun bytes(number: Int) = ByteBuffer.allocate(4).putInt(number).array()
    fun chunk(name: String, data: ByteArray) =
        (name.toByteArray() + data).let { bytes(data.size) + it + bytes(CRC32().apply { update(it) }.value.toInt()) }
    file.parentFile?.mkdirs()
    file.writeBytes(
        "\u0089PNG\r\n\u001a\n".toByteArray(Charsets.ISO_8859_1) +
            chunk("IHDR", bytes(width) + bytes(height) + byteArrayOf(8, 3, 0, 0, 0)) +
            chunk("PLTE", palette.flatMap { bytes(it).drop(1) }.toByteArray()) +
            chunk("IDAT", rows.toByteArray()) + chunk("IEND", byteArrayOf()),
    )
}
