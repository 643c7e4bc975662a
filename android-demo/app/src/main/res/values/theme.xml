<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="launcher">#1F6468</color>

    <style name="System" parent="android:Theme.Material.Light.NoActionBar" />

    <style name="Care" parent="System">
        <!-- The phone may be lying beside a child. -->
        <item name="android:soundEffectsEnabled">false</item>
        <item name="android:hapticFeedbackEnabled">false</item>
    </style>
</resources>
