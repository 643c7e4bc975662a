<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent"
    android:layout_height="match_parent"
    android:fillViewport="true">

    <LinearLayout
        android:id="@+id/content"
        android:layout_width="match_parent"
        android:layout_height="wrap_content"
        android:gravity="center"
        android:orientation="vertical">

        <TextView
            android:id="@+id/title"
            style="@style/Line"
            android:accessibilityLiveRegion="polite"
            android:textSize="19sp"
            android:textStyle="bold" />

        <TextView
            android:id="@+id/detail"
            style="@style/Line" />

        <Button
            android:id="@+id/action"
            style="@style/Line"
            android:layout_marginTop="8dp"
            android:background="@drawable/pill"
            android:minHeight="48dp"
            android:paddingHorizontal="12dp"
            android:textColor="@android:color/black" />

        <Button
            android:id="@+id/stop"
            style="@style/Line"
            android:background="@null"
            android:minHeight="48dp" />
    </LinearLayout>

    <requestFocus />
</ScrollView>
