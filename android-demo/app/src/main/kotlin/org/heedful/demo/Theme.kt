package org.heedful.demo

import androidx.compose.foundation.isSystemInDarkTheme
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.darkColorScheme
import androidx.compose.material3.lightColorScheme
import androidx.compose.runtime.Composable
import androidx.compose.ui.graphics.Color
import org.heedful.HomeLook

private val LIGHT = lightColorScheme(
    primary = Color(0xFF1F6468),
    onPrimary = Color.White,
    primaryContainer = Color(0xFFCDE9E8),
    onPrimaryContainer = Color(0xFF0B3436),
    secondaryContainer = Color(0xFFCDE9E8),
    onSecondaryContainer = Color(0xFF0B3436),
    background = Color(0xFFF9FBFA),
    surface = Color(0xFFF9FBFA),
    onSurface = Color(0xFF191C1C),
    onBackground = Color(0xFF191C1C),
    onSurfaceVariant = Color(0xFF414B4B),
    surfaceContainer = Color(0xFFECF1F0),
    surfaceContainerHigh = Color(0xFFF1F5F4),
    surfaceContainerHighest = Color(0xFFECF1F0),
    outline = Color(0xFF6F7979),
    outlineVariant = Color(0xFFBEC9C8),
)

private val DARK = darkColorScheme(
    primary = Color(0xFF86D3D6),
    onPrimary = Color(0xFF00373A),
    primaryContainer = Color(0xFF17474A),
    onPrimaryContainer = Color(0xFFCDE9E8),
    secondaryContainer = Color(0xFF17474A),
    onSecondaryContainer = Color(0xFFCDE9E8),
    background = Color(0xFF0E1414),
    surface = Color(0xFF0E1414),
    onSurface = Color(0xFFDEE4E3),
    onBackground = Color(0xFFDEE4E3),
    onSurfaceVariant = Color(0xFFB5C1C0),
    surfaceContainer = Color(0xFF1A2121),
    surfaceContainerHigh = Color(0xFF252B2B),
    surfaceContainerHighest = Color(0xFF1C2424),
    outline = Color(0xFF899392),
    outlineVariant = Color(0xFF3F4948),
)

@Composable
fun CareTheme(content: @Composable () -> Unit) =
    MaterialTheme(if (isSystemInDarkTheme()) DARK else LIGHT, content = content)

/** A state's background and ink. In the dark, only those that need someone are bright. */
@Composable
fun lookColors(look: HomeLook): Pair<Color, Color> {
    val dark = isSystemInDarkTheme()
    val (background, ink) = when (look) {
        HomeLook.LISTENING -> if (dark) 0xFF11383A to 0xFFBFE6E5 else 0xFF1F6468 to 0xFFFFFFFF
        HomeLook.HEARD -> 0xFFFFC247 to 0xFF2B1B00
        HomeLook.CANNOT_HEAR, HomeLook.INTERRUPTED -> 0xFFB3261E to 0xFFFFFFFF
        HomeLook.SNOOZED -> if (dark) 0xFF2B2A55 to 0xFFDDDBFF else 0xFFDEDCFA to 0xFF25235A
        HomeLook.OFF, HomeLook.STARTING -> if (dark) 0xFF252B2B to 0xFFC6CFCE else 0xFFE0E5E4 to 0xFF303837
    }
    return Color(background) to Color(ink)
}
