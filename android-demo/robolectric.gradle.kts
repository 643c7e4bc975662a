// Lets a module's tests run under Robolectric, with the images of Android that Gradle has fetched.
val images = listOf("8.0.0_r4-robolectric-r1-i7", "15-robolectric-13954326-i7").map {
    configurations.detachedConfiguration(dependencies.create("org.robolectric:android-all-instrumented:$it"))
}
val imageFolder = layout.buildDirectory.dir("robolectric")
val fetchImages by tasks.registering(Sync::class) {
    from(images)
    into(imageFolder)
}

tasks.withType<Test>().configureEach {
    dependsOn(fetchImages)
    maxHeapSize = "2g"
    systemProperty("robolectric.offline", "true")
    systemProperty("robolectric.dependency.dir", imageFolder.get().asFile)
    systemProperty("heedful.screens", rootDir.resolve("target/screens"))
    val baselines = rootDir.resolve("android-demo/screens")
    inputs.files(baselines)
    systemProperty("heedful.baselines", baselines)
    systemProperty("heedful.renew", providers.gradleProperty("heedful.renew").isPresent)
    jvmArgs(listOf("io", "lang").map { "--add-opens=java.base/java.$it=ALL-UNNAMED" })
    jvmArgs("--add-opens=java.base/jdk.internal.access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
}
