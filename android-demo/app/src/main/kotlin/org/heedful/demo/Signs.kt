package org.heedful.demo

import androidx.compose.ui.geometry.Offset
import androidx.compose.ui.geometry.Size
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.graphics.StrokeCap
import androidx.compose.ui.graphics.drawscope.DrawScope
import androidx.compose.ui.graphics.drawscope.Stroke
import org.heedful.HomeLook

/** A state's sign, in a square: sound, an exclamation mark, sound struck out, a moon, or a power switch. */
fun DrawScope.drawSign(look: HomeLook, ink: Color, background: Color) {
    val unit = size.minDimension / 100
    fun line(x1: Int, y1: Int, x2: Int, y2: Int, color: Color = ink, width: Int = 9) =
        drawLine(color, Offset(x1 * unit, y1 * unit), Offset(x2 * unit, y2 * unit), width * unit, StrokeCap.Round)

    fun sound(vararg reaches: Int) =
        reaches.forEachIndexed { place, reach -> line(14 + place * 18, 50 - reach, 14 + place * 18, 50 + reach) }

    when (look) {
        HomeLook.LISTENING -> sound(6, 22, 40, 22, 6)

        HomeLook.STARTING -> sound(0, 0, 0, 0, 0)

        HomeLook.HEARD -> {
            drawCircle(ink, 46 * unit)
            line(50, 26, 50, 54, background, 12)
            line(50, 74, 50, 74, background, 13)
        }

        HomeLook.CANNOT_HEAR, HomeLook.INTERRUPTED -> {
            sound(6, 22, 40, 22, 6)
            line(12, 12, 88, 88, background, 20)
            line(12, 12, 88, 88)
        }

        HomeLook.SNOOZED -> {
            drawCircle(ink, 42 * unit)
            drawCircle(background, 34 * unit, Offset(68 * unit, 36 * unit))
        }

        HomeLook.OFF -> {
            val stroke = Stroke(9 * unit, cap = StrokeCap.Round)
            drawArc(ink, -55f, 290f, false, Offset(14 * unit, 18 * unit), Size(72 * unit, 72 * unit), style = stroke)
            line(50, 10, 50, 48)
        }
    }
}
