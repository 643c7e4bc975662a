plugins {
    id("com.android.application")
    id("org.jetbrains.kotlin.plugin.compose")
}

val abis = (gradle.extra["abis"] as List<*>).map(Any?::toString)

android {
    namespace = "org.heedful.demo"
    compileSdk = libs.versions.compile.sdk.get().toInt()
    defaultConfig {
        minSdk = libs.versions.min.sdk.get().toInt()
        targetSdk = libs.versions.compile.sdk.get().toInt()
        versionCode = 1
        versionName = libs.versions.heedful.get()
        // Other libraries ship for more processors, on which the app would install and then crash.
        ndk.abiFilters += abis
    }
    if (abis.isEmpty()) packaging.jniLibs.excludes += "**/*.so"
    // Shrunk, so that running the release build tries the library's R8 rules. Give it your own key to ship it.
    buildTypes.named("release") {
        isMinifyEnabled = true
        proguardFiles(getDefaultProguardFile("proguard-android-optimize.txt"))
        signingConfig = signingConfigs["debug"]
    }
    buildFeatures.compose = true
    testOptions.unitTests.isIncludeAndroidResources = true
    sourceSets.named("test") { kotlin.directories += "../testing" }
    lint {
        warningsAsErrors = true
        // These compare with the newest releases, so their verdict would change from day to day.
        disable += listOf("AndroidGradlePluginVersion", "GradleDependency", "NewerVersionAvailable", "OldTargetApi")
        // Lint cannot see which processors the variable names.
        disable += "ChromeOsAbiSupport"
    }
}

// Lint looks for checks in the desktop variant of each library. The icons and Android Studio's tooling have none for
// this app, and not every mirror has theirs.
configurations.matching { it.name.endsWith("LintChecksClasspath") }.configureEach {
    exclude(module = "material-icons-core")
    exclude(module = "ui-tooling")
}

dependencies {
    implementation(project(":heedful-android"))
    implementation(libs.activity.compose)
    implementation(libs.compose.material)
    implementation(libs.lifecycle.compose)
    implementation(libs.lifecycle.viewmodel)
    debugImplementation(libs.compose.tooling)
    testImplementation(libs.compose.test)
    testImplementation(libs.zxing)
    testImplementation(testFixtures(project(":heedful")))
    testImplementation(libs.jna)
    testImplementation(libs.junit4)
    testImplementation(libs.kotlin.test)
    testImplementation(libs.robolectric)
}
