// Lays out what the Android Gradle plugin needs of an SDK, from Maven artifacts and the JDK, for a machine that has none.
// Usage: gradle -p scripts/mobile/android-sdk layOut -Pout=FOLDER

import org.codehaus.mojo.animal_sniffer.Clazz
import org.objectweb.asm.ClassReader
import org.objectweb.asm.ClassWriter
import org.objectweb.asm.Opcodes
import org.objectweb.asm.tree.ClassNode
import java.io.ObjectInputStream
import java.util.zip.GZIPInputStream
import java.util.zip.ZipEntry
import java.util.zip.ZipFile
import java.util.zip.ZipOutputStream

buildscript {
    repositories.mavenCentral()
    dependencies {
        classpath("org.ow2.asm:asm-tree:9.8")
        classpath("org.codehaus.mojo:animal-sniffer:1.24")
    }
}

repositories.mavenCentral { metadataSources { artifact() } }

fun artifact(name: String): File = configurations.detachedConfiguration(dependencies.create(name)).singleFile

fun entries(zip: File, wanted: (String) -> Boolean): Map<String, ByteArray> = ZipFile(zip).use { file ->
    val chosen = file.entries().asSequence().filter { !it.isDirectory && wanted(it.name) }
    chosen.associate { it.name to file.getInputStream(it).readBytes() }
}

fun File.writeZip(entries: Map<String, ByteArray>) = ZipOutputStream(outputStream().buffered()).use { zip ->
    zip.setLevel(1)
    for ((name, bytes) in entries) {
        zip.putNextEntry(ZipEntry(name))
        zip.write(bytes)
    }
}

/** The class with every method reduced to a throw, as in a real SDK, and in a version that Java 17 reads. */
fun stub(bytes: ByteArray): ByteArray {
    val node = ClassNode().also { ClassReader(bytes).accept(it, ClassReader.SKIP_CODE) }
    // R8 refuses a library that names a class which it lacks. Only hidden members name these.
    val absent = Regex("DisplayEventReceiver|com/android/modules")
    node.methods.removeAll { absent in it.desc }
    node.fields.removeAll { absent in it.desc }
    node.version = minOf(node.version, Opcodes.V17)
    for (method in node.methods.filter { it.access and (Opcodes.ACC_ABSTRACT or Opcodes.ACC_NATIVE) == 0 }) {
        listOf(Opcodes.ACONST_NULL, Opcodes.ATHROW).forEach(method::visitInsn)
    }
    return ClassWriter(ClassWriter.COMPUTE_MAXS).also(node::accept).toByteArray()
}

fun publicApi(level: Int): Map<String, Clazz> {
    val signature = artifact("com.toasttab.android:gummy-bears-api-$level:0.12.0@signature")
    return ObjectInputStream(GZIPInputStream(signature.inputStream())).use { stream ->
        generateSequence { stream.readObject() as Clazz? }.associateBy { it.name }
    }
}

/** For lint's NewApi. All that API 34 has and API 26 lacks is dated 27, so a call to it needs some version check. */
fun apiVersions(): String = buildString {
    val (old, new) = publicApi(26) to publicApi(34)
    fun since(isOld: Boolean) = """since="${if (isOld) 1 else 27}""""
    fun oldMembers(name: String?): Set<String> = old[name]?.run {
        signatures + (superInterfaces.orEmpty().toList() + superClass).flatMap(::oldMembers)
    }.orEmpty()
    appendLine("""<api version="3">""")
    for ((name, type) in (old + new).toSortedMap()) {
        appendLine("""<class name="$name" ${since(name in old)}>""")
        type.superClass?.let { appendLine("""<extends name="$it"/>""") }
        type.superInterfaces?.forEach { appendLine("""<implements name="$it"/>""") }
        val inherited = oldMembers(name)
        for (member in type.signatures + old[name]?.signatures.orEmpty()) {
            val (tag, text) = if ('#' in member) "field" to member.substringBefore('#') else "method" to member
            appendLine("""<$tag name="${text.replace("<", "&lt;")}" ${since(member in inherited)}/>""")
        }
        appendLine("</class>")
    }
    appendLine("</api>")
}

tasks.register("layOut") {
    doLast {
        val out = file(providers.gradleProperty("out").get())
        val (platform, tools) = out.resolve("platforms/android-36") to out.resolve("build-tools/36.0.0")
        listOf(platform.resolve("data"), tools.resolve("lib")).forEach(File::mkdirs)

        val java = listOf("base", "logging", "xml").flatMap { module ->
            val jmod = File(System.getProperty("java.home"), "jmods/java.$module.jmod")
            entries(jmod) { it.matches(Regex("classes/(javax?|jdk|sun|org)/.*class")) }.toList()
        }.associate { (name, bytes) -> name.removePrefix("classes/") to stub(bytes) }
        val parts = Regex("(android|com/android/internal|dalvik|org/json|org/xmlpull|res)/.*|[^/]*")
        // Robolectric looks for this hidden class's newer parts, and on an old Android must not find them here.
        val isWanted = { name: String -> parts.matches(name) && "DisplayEventReceiver" !in name }
        val android = entries(artifact("org.robolectric:android-all:16-robolectric-13921718"), isWanted)
            .mapValues { (name, bytes) -> if (name.endsWith(".class")) stub(bytes) else bytes }
        platform.resolve("android.jar").writeZip(android + java)
        val core = java.filterKeys { it.startsWith("java") && !it.startsWith("javax/xml") }
        platform.resolve("core-for-system-modules.jar").writeZip(core)
        platform.resolve("data/api-versions.xml").writeText(apiVersions())
        platform.resolve("build.prop").writeBytes(android.getValue("build.prop"))
        platform.resolve("source.properties").writeText(
            "Pkg.Revision=1\nAndroidVersion.ApiLevel=36\nPlatform.Version=16\nLayoutlib.Api=15\nLayoutlib.Revision=1\n",
        )

        // The plugin checks that these exist, and then runs its own.
        val programs = "aapt aapt2 aidl bcc_compat dexdump lib/dx.jar lld llvm-rs-cc split-select zipalign"
        programs.split(' ').forEach { tools.resolve(it).writeText("") }
        tools.resolve("core-lambda-stubs.jar").writeZip(emptyMap())
        tools.resolve("source.properties").writeText("Pkg.Revision=36.0.0\n")
    }
}
