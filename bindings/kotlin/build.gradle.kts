plugins {
    kotlin("jvm")
    `java-library`
    `java-test-fixtures`
    `maven-publish`
}

// `make test-mobile` has generated the bindings before it calls Gradle.
val generate by tasks.registering(Exec::class) {
    onlyIf { !providers.gradleProperty("heedful.generated").isPresent }
    commandLine(rootDir.resolve("scripts/mobile/generate.sh"))
    providers.gradleProperty("heedful.features").orNull?.let { args("--no-default-features", "--features=$it") }
}

kotlin.sourceSets.main {
    if (gradle.extra["listenerOnly"] as Boolean) kotlin.setSrcDirs(emptyList<File>())
    kotlin.srcDirs("src/listener/kotlin", files(rootDir.resolve("target/mobile/kotlin")).builtBy(generate))
}

java.withSourcesJar()

dependencies {
    api(libs.coroutines)
    implementation(libs.jna)
}

// `make bench` starts Java itself, so that Gradle is not timed.
tasks.register("benchClasspath") {
    val (classpath, file) = sourceSets.test.get().runtimeClasspath to rootDir.resolve("target/mobile/bench-classpath")
    dependsOn(classpath)
    doLast { file.writeText(classpath.asPath) }
}

publishing.publications.register<MavenPublication>("jvm") {
    val library = components["java"] as AdhocComponentWithVariants
    for (fixtures in listOf("testFixturesApiElements", "testFixturesRuntimeElements")) {
        library.withVariantsFromConfiguration(configurations[fixtures]) { skip() }
    }
    from(library)
}
