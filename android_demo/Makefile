# Builds a signed debug APK without the Android SDK or Gradle: see docs/android.md.
# It needs the Debian packages in debian-packages.txt, and fetches the rest with Maven.

# A shipped model's name, a run folder or a .tflite file. SMALL is for phones with little memory.
# The shipped light model stands in only for the shipped ensemble: another may know other plants.
SMALL ?= $(if $(MODEL),,light)
# A Python that has Herbify installed.
HERBIFY_PYTHON ?= $(abspath $(firstword $(wildcard ../.venv-dev/bin/python) ../.venv/bin/python))
FRAMEWORK_RES ?= /usr/share/android-framework-res/framework-res.apk
# Android Studio's debug key, so that either build can be installed over the other.
KEYSTORE ?= $(HOME)/.android/debug.keystore
TEST_CLASSES ?= build/test-classes
APK := build/herbify-debug.apk

include artifacts.mk

gradle = $(shell sed -n "s/^ *$(1) //p" app/build.gradle | tr -d "',=" | xargs)
ABIS := $(call gradle,abiFilters)
MAIN := app/src/main
DEPS := build/deps
WORK := build/apk
RUNTIME := $(DEPS)/tflite/classes.jar $(DEPS)/tflite-api/classes.jar
LIBRARY := $(DEPS)/tflite/jni/x86_64/libtensorflowlite_jni.so
BIONIC := build/bionic
# The trailing * is Java's own wildcard for every jar in the folder.
CLASSPATH := $(DEPS)/*:$(DEPS)/tflite/classes.jar:$(DEPS)/tflite-api/classes.jar
JAVAC := javac --release 8 -encoding UTF-8 -Xlint:all,-options,-classfile -Werror -cp '$(CLASSPATH)'

.PHONY: apk test-classes desktop-runtime clean
.DELETE_ON_ERROR:

# A relative path is looked for here, and then where make was typed.
pack = { test -e '$(1)' || cd '$(or $(PWD),.)'; } && \
    '$(HERBIFY_PYTHON)' '$(CURDIR)/pack_model.py' '$(1)' '$(CURDIR)/$(WORK)/assets/$(2)'

# Always from scratch: it takes seconds, and a swapped model may be older than the last APK.
apk: $(DEPS)/android.jar $(DEPS)/dx.jar $(RUNTIME) | $(KEYSTORE)
	command -v '$(HERBIFY_PYTHON)' || $(MAKE) -C .. .venv/installed
	rm -rf $(WORK) $(APK) && mkdir -p $(WORK)/assets $(WORK)/classes $(WORK)/root/lib
	$(call pack,$(or $(MODEL),ensemble),model.tflite)
	$(if $(SMALL),$(call pack,$(SMALL),small.tflite))
	sed -e 's/<manifest /&package="$(call gradle,namespace)" /' \
	    -e 's/$${applicationId}/$(call gradle,applicationId)/' -e '/tools:node=/d' \
	    $(MAIN)/AndroidManifest.xml > $(WORK)/AndroidManifest.xml
	aapt2 compile --dir $(MAIN)/res -o $(WORK)/res.zip
	aapt2 link $(WORK)/res.zip -I $(FRAMEWORK_RES) --manifest $(WORK)/AndroidManifest.xml \
	    --rename-manifest-package $(call gradle,applicationId) --debug-mode \
	    --min-sdk-version $(call gradle,minSdk) --target-sdk-version $(call gradle,targetSdk) \
	    --version-code $(call gradle,versionCode) --version-name $(call gradle,versionName) \
	    -A $(WORK)/assets -0 .tflite --java $(WORK)/generated -o $(WORK)/unsigned.apk
	$(JAVAC) -d $(WORK)/classes $$(find $(MAIN)/java $(WORK)/generated -name '*.java')
ifeq ($(shell uname -sm),Linux x86_64)
	$(MAKE) --no-print-directory desktop-runtime
	LD_LIBRARY_PATH=$(BIONIC) java --enable-native-access=ALL-UNNAMED \
	    -cp '$(WORK)/classes:$(CLASSPATH)' desktop/RunModels.java $(WORK)/assets/*.tflite
else
	@echo 'The models were not tried in the packed runtime, which needs x86_64 Linux.'
endif
	@# Below 26, dx refuses a lambda. From 26 on it would emit one that Android cannot run.
	java -cp $(DEPS)/dx.jar com.android.dx.command.Main --dex --min-sdk-version=24 \
	    --output=$(WORK)/root/classes.dex $(WORK)/classes $(RUNTIME)
	cp -r $(ABIS:%=$(DEPS)/tflite/jni/%) $(WORK)/root/lib
	install -D -m 644 $(DEPS)/tflite/LICENSE $(WORK)/root/META-INF/LICENSE.tensorflow-lite
	cd $(WORK)/root && zip -qrD ../unsigned.apk .
	zipalign 4 $(WORK)/unsigned.apk $(WORK)/aligned.apk
	apksigner sign --ks '$(KEYSTORE)' --ks-pass pass:android --out $(APK) $(WORK)/aligned.apk
	apksigner verify $(APK)
	zipalign -c 4 $(APK)
	for model in $$(ls $(WORK)/assets); do \
	    unzip -v $(APK) assets/$$model | grep -q Stored && \
	    unzip -p $(APK) assets/$$model | cmp - $(WORK)/assets/$$model || exit 1; \
	done
	unzip -tq $(APK) classes.dex $(ABIS:%=lib/%/libtensorflowlite_jni.so)
	test "$$(aapt dump permissions $(APK))" = 'package: $(call gradle,applicationId)'
	@echo "$(APK): $$(wc -c < $(APK)) bytes; API $(call gradle,minSdk) and up; $(ABIS)"

# The plain-Java core and its JUnit tests, which tests/android runs against Python's vectors.
test-classes: $(DEPS)/android.jar $(DEPS)/junit.jar $(DEPS)/hamcrest.jar $(RUNTIME)
	$(JAVAC) -d '$(TEST_CLASSES)' $$(find $(MAIN)/java/org/herbify/core app/src/test -name '*.java')

# A library path on which the APK's x86_64 runtime, unchanged, loads in a Linux JVM.
desktop-runtime: $(BIONIC)/libc.so

$(BIONIC)/libc.so: desktop/bionic.c $(RUNTIME)
	mkdir -p $(@D) && cp $< $(LIBRARY) $(@D)
	nm -Du $(LIBRARY) | sed -n 's/.* \(.*\)@LIBC$$/\1/p' | while read name; do \
	    grep -qw bionic_$$name $< || echo "FORWARD($$name)"; echo "EXPORT($$name)"; \
	done >> $(@D)/bionic.c
	echo 'LIBC {};' > $(@D)/versions
	for name in m dl log; do ln -sf libc.so $(@D)/lib$$name.so; done
	gcc -shared -fPIC -Wl,--version-script=$(@D)/versions $(@D)/bionic.c -o $@ -lm

clean:
	rm -rf build

$(patsubst artifact.%,$(DEPS)/%,$(filter artifact.%,$(.VARIABLES))): artifacts.mk
	rm -rf $@.part
	mvn -B -q $(COPY_ARTIFACT) -Dartifact=$(artifact.$(@F)) -DoutputDirectory=$@.part
	mv $@.part/* $@ && rmdir $@.part && touch $@

$(RUNTIME): $(DEPS)/%/classes.jar: $(DEPS)/%.aar
	unzip -qoDD $< -d $(@D)

$(KEYSTORE):
	mkdir -p '$(@D)'
	keytool -genkeypair -keystore '$@' -storepass android -keypass android -alias androiddebugkey \
	    -keyalg RSA -validity 10000 -dname 'CN=Android Debug,O=Android,C=US'
