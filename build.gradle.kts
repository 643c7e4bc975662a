import org.jetbrains.kotlin.gradle.dsl.JvmTarget
import org.jetbrains.kotlin.gradle.dsl.KotlinJvmProjectExtension

buildscript {
    val withAndroid = gradle.extra["withAndroid"] as Boolean
    repositories {
        mavenCentral()
        if (withAndroid) google()
    }
    dependencies {
        classpath(libs.kotlin.plugin)
        if (withAndroid) listOf(libs.android.plugin, libs.compose.plugin).forEach { classpath(it) }
    }
}

val catalog = libs

subprojects {
    group = "org.heedful"
    version = catalog.versions.heedful.get()

    plugins.withId("org.jetbrains.kotlin.jvm") {
        configure<KotlinJvmProjectExtension> {
            compilerOptions {
                // Java 8's library, so that nothing links to a method that Android 8 lacks.
                jvmTarget = JvmTarget.JVM_1_8
                freeCompilerArgs.add("-Xjdk-release=8")
            }
        }
        tasks.withType<JavaCompile> { options.release = 8 }
        dependencies {
            "testImplementation"(kotlin("test"))
            "testImplementation"(catalog.junit)
            "testRuntimeOnly"(catalog.junit.launcher)
        }
        tasks.withType<Test> {
            useJUnitPlatform()
            systemProperty("junit.jupiter.execution.timeout.default", "10m")
        }
    }

    tasks.withType<Test> {
        val generated = rootDir.resolve("target/mobile")
        systemProperty("jna.library.path", generated.resolve("lib"))
        systemProperty("heedful.reference", generated.resolve("reference"))
        inputs.files(generated.resolve("lib"), generated.resolve("reference"))
        testLogging {
            events("passed", "skipped", "failed")
            exceptionFormat = org.gradle.api.tasks.testing.logging.TestExceptionFormat.FULL
        }
    }

    plugins.withId("com.android.application") { apply(from = rootDir.resolve("android-demo/robolectric.gradle.kts")) }

    plugins.withId("maven-publish") {
        configure<PublishingExtension> {
            // With -PreleasesUrl, and -PreleasesUsername and -PreleasesPassword, `publish` goes there.
            providers.gradleProperty("releasesUrl").orNull?.let { address ->
                repositories.maven(address) {
                    name = "releases"
                    if (url.scheme != "file") credentials(PasswordCredentials::class)
                }
            }
            publications.withType<MavenPublication>().configureEach {
                pom {
                    name = project.name
                    description = "Notices a child's verbal protest in live audio, on the device"
                    licenses {
                        license { name = "MIT" }
                        license { name = "Apache-2.0" }
                    }
                }
            }
        }
    }
}

val ktlintCli by configurations.creating {
    attributes.attribute(Bundling.BUNDLING_ATTRIBUTE, objects.named(Bundling.SHADOWED))
}

dependencies { ktlintCli(libs.ktlint) }

for ((task, options) in mapOf("ktlint" to emptyList(), "ktlintFormat" to listOf("--format"))) {
    tasks.register<JavaExec>(task) {
        classpath = ktlintCli
        mainClass = "com.pinterest.ktlint.Main"
        jvmArgs("-XX:TieredStopAtLevel=1")
        val sources = fileTree(rootDir) {
            include("*.kts", "bindings/**/*.kt*")
            include("android-demo/**/*.kt*", "scripts/**/*.kts")
            exclude("**/build/**", "**/.build/**")
        }
        argumentProviders.add(CommandLineArgumentProvider { options + "--relative" + sources.map { it.path } })
    }
}
