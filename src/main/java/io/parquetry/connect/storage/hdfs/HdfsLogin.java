package io.parquetry.connect.storage.hdfs;

import io.parquetry.connect.storage.HadoopSettings;
import io.parquetry.connect.storage.PermanentStoreException;
import io.parquetry.connect.storage.Setting;
import io.parquetry.connect.storage.StoreCall;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.HadoopKerberosName;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Whom one store acts as. Hadoop's own login user is static, and so shared by all connectors: it is
 * never used. The one static change made here is to switch Kerberos on, for good.
 */
final class HdfsLogin {
  private static final String AUTHENTICATION = "hadoop.security.authentication";

  private final HadoopSettings.@Nullable Keytab keytab;
  private @Nullable UserGroupInformation user;

  HdfsLogin(HadoopSettings.@Nullable Keytab keytab) {
    this.keytab = keytab;
  }

  void configure(Configuration conf) throws PermanentStoreException {
    if (keytab != null) {
      if (!Files.isReadable(keytab.file())) {
        throw PermanentStoreException.check(
            Setting.KEYTAB, "The worker cannot read " + keytab.file() + ".", null);
      }
      conf.set(AUTHENTICATION, "kerberos");
    } else if (conf.getTrimmed(AUTHENTICATION, "").equalsIgnoreCase("kerberos")) {
      throw HdfsFaults.needsKerberos(null);
    } else {
      // Another connector may switch Kerberos on.
      conf.setBoolean("ipc.client.fallback-to-simple-auth-allowed", true);
    }
  }

  <T> T run(StoreCall<T> request) throws IOException {
    try {
      return currentUser().doAs((PrivilegedExceptionAction<T>) request::run);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("A request to HDFS was interrupted.");
    }
  }

  /** Hadoop renews no ticket but its static user's. The check is cheap while a ticket is fresh. */
  private synchronized UserGroupInformation currentUser() throws IOException {
    if (keytab == null) {
      user = user != null ? user : UserGroupInformation.createRemoteUser(plainUserName());
      return user;
    }
    switchKerberosOn();
    try {
      if (user == null) {
        user =
            UserGroupInformation.loginUserFromKeytabAndReturnUGI(
                SecurityUtil.getServerPrincipal(keytab.principal(), ""), keytab.file().toString());
      }
      user.checkTGTAndReloginFromKeytab();
      return user;
    } catch (IOException e) {
      throw HdfsFaults.explainLogin(keytab, e);
    }
  }

  private static String plainUserName() {
    String named = System.getenv("HADOOP_USER_NAME");
    return named != null
        ? named
        : System.getProperty("HADOOP_USER_NAME", System.getProperty("user.name"));
  }

  private static void switchKerberosOn() throws PermanentStoreException {
    if (UserGroupInformation.isSecurityEnabled()) {
      return;
    }
    Configuration conf =
        HadoopSettings.DEFAULT.load(
            Map.of(
                AUTHENTICATION,
                "kerberos",
                // Names are mapped by the cluster. The client must only accept any realm.
                "hadoop.security.auth_to_local",
                "RULE:[1:$1] RULE:[2:$1]",
                "hadoop.kerberos.min.seconds.before.relogin",
                "1"));
    try {
      HadoopKerberosName.setConfiguration(conf);
    } catch (IOException | IllegalArgumentException e) {
      throw PermanentStoreException.check(
          Setting.PRINCIPAL,
          "The worker has no default Kerberos realm. Name one in /etc/krb5.conf, or in the file of -Djava.security.krb5.conf.",
          e);
    }
    UserGroupInformation.setConfiguration(conf);
  }
}
