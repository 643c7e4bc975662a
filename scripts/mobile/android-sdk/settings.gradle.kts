rootProject.name = "android-sdk"
