package io.parquetry.connect.storage.azure;

import io.parquetry.connect.storage.StorageUrl;
import io.parquetry.connect.storage.StoredFile;
import io.parquetry.connect.storage.hadoop.HadoopClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.azurebfs.AzureBlobFileSystem;
import org.apache.hadoop.fs.azurebfs.constants.FSOperationType;
import org.apache.hadoop.fs.azurebfs.contracts.services.BlobListResultEntrySchema;
import org.apache.hadoop.fs.azurebfs.contracts.services.BlobListResultSchema;
import org.apache.hadoop.fs.azurebfs.contracts.services.BlobListXmlParser;
import org.apache.hadoop.fs.azurebfs.services.AbfsBlobClient;
import org.apache.hadoop.fs.azurebfs.services.AbfsClient;
import org.apache.hadoop.fs.azurebfs.services.AbfsRestOperation;
import org.apache.hadoop.fs.azurebfs.services.AbfsRestOperationType;
import org.apache.hadoop.fs.azurebfs.services.ListResponseData;
import org.apache.hadoop.fs.azurebfs.utils.DateTimeUtils;
import org.apache.hadoop.fs.azurebfs.utils.TracingContext;
import org.apache.hadoop.fs.azurebfs.utils.TracingHeaderFormat;
import org.xml.sax.SAXException;

/** Lists one directory of a container, through the client that is under Hadoop's file system. */
final class AzureListing {
  private final AbfsClient client;
  private final URI container;
  private final int pageSize;
  private final String directory;
  private final int rootLength;

  AzureListing(AzureBlobFileSystem fs, StorageUrl root, String directory) {
    this.client = fs.getAbfsStore().getClient();
    this.container = fs.getUri();
    this.pageSize = fs.getAbfsStore().getAbfsConfiguration().getListMaxResults();
    this.directory = root.resolve(directory).path();
    this.rootLength = root.path().isEmpty() ? 0 : root.path().length() + 1;
  }

  /**
   * One page of the files at any depth, where Hadoop's file system would ask for each directory.
   *
   * @param marker where the page starts; empty for the first
   */
  Page atAnyDepth(String marker) throws IOException {
    ListResponseData page = flat(pageSize, marker);
    List<StoredFile> files = new ArrayList<>();
    for (FileStatus status : page.getFileStatusList()) {
      String key = status.getPath().toUri().getPath().substring(1);
      if (!status.isDirectory() && key.length() > directory.length()) {
        files.add(HadoopClient.stored(key.substring(rootLength), status));
      }
    }
    return new Page(files, Objects.requireNonNullElse(page.getContinuationToken(), ""));
  }

  /**
   * What is directly in the directory, on the Blob API. There a directory has no date, and Hadoop
   * 3.5 logs an error for each one that it lists. So the answer is parsed here. The client tells
   * its address and signature only as the URL of a request that it has made, hence the first one.
   */
  List<StoredFile> oneLevel() throws IOException {
    String request =
        flat(1, "")
            .getOp()
            .getUrl()
            .toString()
            .replaceFirst("\\bmaxresults=1\\b", "delimiter=/&maxresults=" + pageSize);
    // A directory comes twice if it also has a marker blob.
    Set<StoredFile> entries = new HashSet<>();
    String marker = "";
    do {
      String from = marker.isEmpty() ? "" : "&marker=" + AbfsClient.urlEncode(marker);
      BlobListResultSchema page = fetch(URI.create(request + from).toURL());
      for (BlobListResultEntrySchema entry : page.paths()) {
        if (entry.name().length() > directory.length()) {
          entries.add(stored(entry));
        }
      }
      marker = Objects.requireNonNullElse(page.getNextMarker(), "");
    } while (!marker.isEmpty());
    return entries.stream().sorted(Comparator.comparing(StoredFile::path)).toList();
  }

  private ListResponseData flat(int size, String marker) throws IOException {
    return client.listPath(
        "/" + directory, true, size, marker.isEmpty() ? null : marker, tracing(), container);
  }

  private BlobListResultSchema fetch(URL url) throws IOException {
    AbfsRestOperation request =
        client.getAbfsRestOperation(
            AbfsRestOperationType.ListBlobs,
            "GET",
            url,
            ((AbfsBlobClient) client).createDefaultHeaders());
    request.execute(tracing());
    BlobListResultSchema page = new BlobListResultSchema();
    try (InputStream xml = request.getResult().getListResultStream()) {
      SAXParserFactory parsers = SAXParserFactory.newDefaultNSInstance();
      parsers.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      parsers.newSAXParser().parse(xml, new BlobListXmlParser(page, container.toString()));
      return page;
    } catch (ParserConfigurationException | SAXException e) {
      throw new IOException("Azure's listing of /" + directory + " is malformed.", e);
    }
  }

  private StoredFile stored(BlobListResultEntrySchema entry) {
    String path = entry.name().substring(rootLength);
    return Boolean.TRUE.equals(entry.isDirectory())
        ? new StoredFile(path, 0, 0, true)
        : new StoredFile(
            path,
            entry.contentLength(),
            DateTimeUtils.parseLastModifiedTime(entry.lastModified()),
            false);
  }

  /** Under LISTSTATUS the client would go on to repair others' unfinished renames. */
  private static TracingContext tracing() {
    return new TracingContext(
        "", "", FSOperationType.GET_FILESTATUS, TracingHeaderFormat.ALL_ID_FORMAT, null);
  }

  /** Files, and where the next page starts: empty after the last. */
  record Page(List<StoredFile> files, String next) {}
}
