rootProject.name = "heedful"

// Without an Android SDK, or with -Pheedful.android=false, only the plain Kotlin library is built.
val sdkFound = file("local.properties").exists() || providers.environmentVariable("ANDROID_HOME").isPresent
val withAndroid = providers.gradleProperty("heedful.android").orNull?.toBoolean() ?: sdkFound
gradle.extra["withAndroid"] = withAndroid

// The processors that the native library is built for. With none, no NDK is needed, and no app can run on a device.
val abis = providers.gradleProperty("heedful.abis").getOrElse("arm64-v8a,armeabi-v7a,x86_64")
gradle.extra["abis"] = abis.split(',').filter(String::isNotBlank)

// That feature's native library has no session, so nothing that needs one is built.
val listenerOnly = "listener-only" in providers.gradleProperty("heedful.features").getOrElse("")
gradle.extra["listenerOnly"] = listenerOnly

dependencyResolutionManagement {
    repositories {
        mavenCentral()
        if (withAndroid) google()
    }
}

fun module(name: String, folder: String) {
    include(name)
    project(":$name").projectDir = file(folder)
}

module("heedful", "bindings/kotlin")
if (withAndroid) module("heedful-listener", "bindings/android-listener")
if (withAndroid && !listenerOnly) {
    module("heedful-android", "bindings/android")
    module("demo", "android-demo/app")
    module("watch-demo", "android-demo/watch")
}
