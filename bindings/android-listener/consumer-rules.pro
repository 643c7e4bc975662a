# JNA finds classes, fields and native methods by name, and reads the field order from annotations.
-keepattributes RuntimeVisibleAnnotations,AnnotationDefault
-keep class com.sun.jna.** { *; }
-keep class * extends com.sun.jna.** { *; }
-keep class org.heedful.UniffiLib { *; }
-keep class org.heedful.IntegrityCheckingUniffiLib { *; }
-dontwarn java.awt.**
