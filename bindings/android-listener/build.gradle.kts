plugins {
    id("com.android.library")
    `maven-publish`
}

/** Builds the native library for each ABI, into a folder that the Android plugin chooses. */
abstract class CargoBuild : Exec() {
    @get:OutputDirectory abstract val output: DirectoryProperty
}

android {
    namespace = "org.heedful.listener"
    compileSdk = libs.versions.compile.sdk.get().toInt()
    defaultConfig {
        minSdk = libs.versions.min.sdk.get().toInt()
        consumerProguardFiles("consumer-rules.pro")
    }
    lint {
        warningsAsErrors = true
        // These compare with the newest releases, so their verdict would change from day to day.
        disable += listOf("AndroidGradlePluginVersion", "GradleDependency", "NewerVersionAvailable", "OldTargetApi")
    }
    testOptions.unitTests.isIncludeAndroidResources = true
    sourceSets.named("test") { kotlin.directories += "../../android-demo/testing/room" }
    publishing.singleVariant("release") { withSourcesJar() }
}

apply(from = rootDir.resolve("android-demo/robolectric.gradle.kts"))

val abis = (gradle.extra["abis"] as List<*>).joinToString(",")

androidComponents.onVariants { variant ->
    if (abis.isEmpty()) return@onVariants
    val ndk = providers.environmentVariable("ANDROID_NDK_HOME")
        .orElse(androidComponents.sdkComponents.ndkDirectory.map { it.asFile.path })
    val features = providers.gradleProperty("heedful.features").getOrElse("embedded-model,voice")
    val cargo = tasks.register<CargoBuild>("cargo${variant.name.replaceFirstChar(Char::uppercase)}") {
        // Cargo knows best what is out of date.
        outputs.upToDateWhen { false }
        executable = rootDir.resolve("scripts/mobile/android-libs.sh").path
        argumentProviders.add(
            CommandLineArgumentProvider {
                listOf(ndk.get(), variant.minSdk.apiLevel.toString(), abis, features, output.get().asFile.path)
            },
        )
    }
    variant.sources.jniLibs?.addGeneratedSourceDirectory(cargo, CargoBuild::output)
}

dependencies {
    // JNA's jar has no Android binaries; its AAR has.
    api(project(":heedful")) { exclude(group = "net.java.dev.jna") }
    implementation(variantOf(libs.jna) { artifactType("aar") })
    testImplementation(testFixtures(project(":heedful")))
    testImplementation(libs.jna)
    testImplementation(libs.junit4)
    testImplementation(libs.kotlin.test)
    testImplementation(libs.robolectric)
}

publishing.publications.register<MavenPublication>("release") {
    afterEvaluate { from(components["release"]) }
}
