# The Kotlin and Swift SDKs and their apps. docs/mobile-testing.md says what each target shows.
MOBILE := scripts/mobile
GRADLE ?= $(HEEDFUL_TOOLS)/gradle/bin/gradle --no-daemon
# The tests need no NDK. To build with yours, set ANDROID_HOME and ANDROID_NDK_HOME, and name processors in ABIS.
ANDROID_HOME ?= $(HEEDFUL_TOOLS)/android-sdk
ABIS ?=
MOBILE_GRADLE = env ANDROID_HOME="$(ANDROID_HOME)" $(GRADLE) --console=plain -Pheedful.generated -Pheedful.abis=$(ABIS) \
  -Pandroid.builder.sdkDownload=false
MOBILE_TESTS := test-kotlin test-swift test-aarch64 test-cross lint-mobile

.PHONY: test-mobile $(MOBILE_TESTS) format-mobile renew-screens mobile-reference mobile-bindings mobile-trixie mobile-bench

# Two at a time, since much of this waits or uses one core. apt takes one caller at a time, so it goes first. So does
# what the tests share, or Gradle, which takes longest, would lose its turn while it waits for that.
test-mobile: mobile-bindings mobile-trixie
	scripts/setup.sh build test
	$(MOBILE)/setup.sh gradle cross actionlint
	$(MAKE) -f $(firstword $(MAKEFILE_LIST)) -j2 --output-sync=line --no-print-directory \
	  $(addprefix --old-file=,mobile-reference $^) $(MOBILE_TESTS)

mobile-trixie:
	$(MOBILE)/setup.sh trixie

# The same selection of packages as `cargo test --workspace`, so that nothing is built twice.
mobile-reference:
	scripts/setup.sh build
	MAKEFLAGS= cargo build --locked --workspace --lib --example reference
	target/debug/examples/reference "$(HEEDFUL_CORPUS)" target/mobile/reference

mobile-bindings: mobile-reference
	$(MOBILE)/generate.sh target/debug/libheedful_ffi.so

mobile-bench: mobile-trixie mobile-bindings
	$(MOBILE)/setup.sh gradle android_sdk cross
	$(MOBILE_GRADLE) :heedful:benchClasspath

test-kotlin: mobile-bindings
	scripts/setup.sh test
	$(MOBILE)/setup.sh android_sdk
	$(MOBILE)/with-ntfy.sh $(MOBILE_GRADLE) ktlint :heedful:test testDebugUnitTest assemble lintDebug
	$(MOBILE)/check-packages.sh $(ABIS)

renew-screens: mobile-bindings
	$(MOBILE)/setup.sh android_sdk
	$(MOBILE_GRADLE) -Pheedful.renew :demo:testDebugUnitTest --rerun --tests '*PreviewsTest' \
	  :watch-demo:testDebugUnitTest --rerun --tests '*WatchTest.each*'

test-swift: mobile-trixie mobile-bindings
	scripts/setup.sh test
	$(MOBILE)/swift.sh lint
	$(MOBILE)/with-ntfy.sh $(MOBILE)/swift.sh test

test-cross:
	$(MOBILE)/setup.sh cross
	nice $(MOBILE)/cross.sh check

test-aarch64: mobile-reference
	$(MOBILE)/setup.sh cross
	nice $(MOBILE)/cross.sh test

lint-mobile:
	$(MOBILE)/setup.sh actionlint
	PATH="$(HEEDFUL_TOOLS)/actionlint/bin:$$PATH" actionlint
	$(HEEDFUL_TOOLS)/actionlint/bin/shellcheck -x $(MOBILE)/*.sh
	$(MOBILE)/check-snippets.sh

format-mobile:
	$(MOBILE)/setup.sh android_sdk trixie
	$(MOBILE)/swift.sh format
	$(MOBILE_GRADLE) ktlintFormat
