<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="launcher">#1F6468</color>
    <color name="listening">#86D3D6</color>
    <color name="heard">#FFC247</color>
    <color name="trouble">#FF9C8F</color>
    <color name="off">#C6CFCE</color>

    <style name="Watch" parent="android:Theme.DeviceDefault.NoActionBar">
        <item name="android:windowBackground">@android:color/black</item>
        <item name="android:soundEffectsEnabled">false</item>
    </style>

    <style name="Line">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:gravity">center</item>
        <item name="android:textAllCaps">false</item>
        <item name="android:textColor">@color/off</item>
        <item name="android:textSize">13sp</item>
    </style>
</resources>
