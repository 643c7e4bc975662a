plugins {
    id("com.android.library")
    `maven-publish`
}

android {
    namespace = "org.heedful.android"
    compileSdk = libs.versions.compile.sdk.get().toInt()
    resourcePrefix = "heedful_"
    defaultConfig.minSdk = libs.versions.min.sdk.get().toInt()
    lint {
        warningsAsErrors = true
        // These compare with the newest releases, so their verdict would change from day to day.
        disable += listOf("AndroidGradlePluginVersion", "GradleDependency", "NewerVersionAvailable", "OldTargetApi")
    }
    sourceSets.named("test") { kotlin.directories += "src/quickstart/kotlin" }
    publishing.singleVariant("release") { withSourcesJar() }
}

// Its only test source is the quick start, which is compiled. The demo apps' tests run this library.
tasks.withType<Test> { failOnNoDiscoveredTests = false }

dependencies { api(project(":heedful-listener")) }

publishing.publications.register<MavenPublication>("release") {
    afterEvaluate { from(components["release"]) }
}
