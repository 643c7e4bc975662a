package org.heedful.android

import android.annotation.SuppressLint
import android.app.Service
import android.content.Intent
import android.content.pm.ServiceInfo
import android.os.Build
import android.os.IBinder
import android.os.PowerManager
import org.heedful.MonitorEvent
import org.heedful.nativeCaptureAvailable
import org.heedful.words

/** Keeps the process alive and entitled to the microphone, from a start until the last alert has been sent. */
internal class ListeningService : Service() {
    private val phone by lazy { HeedfulPhone.of(this) }
    private var subscription: AutoCloseable? = null

    // Recording keeps the processor awake only while it works, and the deafness alert is for when it does not.
    private val awake by lazy {
        checkNotNull(getSystemService(PowerManager::class.java))
            .newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "heedful:listening")
            .apply { setReferenceCounted(false) }
    }

    /** The latest request that has been carried out. Stopping by its id leaves a newer one alone. */
    private var served = 0

    override fun onBind(intent: Intent?): IBinder? = null

    @SuppressLint("WakelockTimeout")
    override fun onStartCommand(intent: Intent?, flags: Int, startId: Int): Int {
        if (intent == null) {
            // Android has killed the process and brought it back, but only the user can give it the microphone again.
            phone.inBackground {
                phone.session.showWarnings()
                // A start that comes meanwhile has a newer id, and is left alone.
                phone.afterDelivery { stopSelf(startId) }
            }
            return START_NOT_STICKY
        }
        try {
            enterForeground()
        } catch (refusal: RuntimeException) {
            phone.started(refusal)
            stopSelf(startId)
            return START_NOT_STICKY
        }
        awake.acquire()
        if (subscription == null) subscription = phone.session.addListener(::onEvent)
        phone.inBackground { listen(startId) }
        return START_STICKY
    }

    override fun onDestroy() {
        subscription?.close()
        subscription = null
        phone.notifications.leaveForeground()
        // Only the system destroys a service that is listening, and without it the microphone gives silence.
        phone.inBackground {
            if (phone.session.state.listening) phone.session.interrupt(words("cause-service-stopped"))
            phone.afterDelivery { awake.release() }
        }
    }

    private fun enterForeground() {
        val notification = phone.notifications.enterForeground()
        if (Build.VERSION.SDK_INT >= 30) {
            startForeground(Notifications.LISTENING_ID, notification, ServiceInfo.FOREGROUND_SERVICE_TYPE_MICROPHONE)
        } else {
            startForeground(Notifications.LISTENING_ID, notification)
        }
    }

    private fun listen(startId: Int) {
        try {
            val native = phone.session.setup.nativeCapture && nativeCaptureAvailable()
            phone.session.start(if (native) OboeMicrophone(this) else PhoneMicrophone(this))
            phone.started(null)
        } catch (failure: Exception) {
            phone.started(failure)
            stopSelf(startId)
        }
        served = startId
    }

    private fun onEvent(event: MonitorEvent) {
        if (event !is MonitorEvent.Stopped) return
        phone.afterDelivery { phone.inBackground { if (!phone.session.state.listening) stopSelf(served) } }
    }
}
