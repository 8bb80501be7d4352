import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * Hadoop's side of the checks on files and Streaming. Usage: Interchange [-D KEY=VALUE]... and
 *
 * <p>write FOLDER: makes files of every kind, each NAME beside its records as text in NAME.txt.
 *
 * <p>read FOLDER: writes the records of each job's output NAME there to NAME.txt.
 *
 * <p>shuffle|aggregate INPUT OUTPUT: does what Streaming does with cat as the mapper.
 */
public class Interchange {
  static final List<String> CODECS = List.of("deflate", "gzip", "bzip2", "snappy", "lz4");
  static final int RECORDS = 40_000;

  static List<Writable> randomWritables(Random random) {
    long whole = random.nextLong() >> random.nextInt(64);
    byte[] bytes = new byte[random.nextInt(4)];
    random.nextBytes(bytes);
    double real = random.nextGaussian() * Math.pow(10, random.nextInt(-9, 12));
    return List.of(
        new Text("é" + "x".repeat(random.nextInt(random.nextInt(50) == 0 ? 400 : 9)) + whole),
        new LongWritable(whole),
        new IntWritable((int) whole),
        new VLongWritable(whole),
        new VIntWritable((int) whole),
        new ShortWritable((short) whole),
        new ByteWritable((byte) whole),
        new BooleanWritable(whole > 0),
        new DoubleWritable(real),
        new FloatWritable((float) real),
        new BytesWritable(bytes),
        NullWritable.get());
  }

  static void writeLine(OutputStream out, Object line) throws IOException {
    out.write((line + "\n").getBytes("UTF-8"));
  }

  static void write(JobConf conf, FileSystem files, Path folder) throws IOException {
    var random = new Random(1);
    int kinds = randomWritables(random).size();
    int number = 0;
    for (String name : CODECS) {
      CompressionCodec codec = new CompressionCodecFactory(conf).getCodecByName(name);
      for (CompressionType type : CompressionType.values()) {
        Path path = new Path(folder, name + "-" + type + ".seq");
        int key = number++ % kinds;
        int value = (key + 5) % kinds;
        var metadata = new SequenceFile.Metadata();
        metadata.set(new Text("made by"), new Text("Hadoop"));
        try (var text = files.create(path.suffix(".txt"));
            var writer =
                SequenceFile.createWriter(
                    conf,
                    SequenceFile.Writer.file(path),
                    SequenceFile.Writer.keyClass(randomWritables(random).get(key).getClass()),
                    SequenceFile.Writer.valueClass(randomWritables(random).get(value).getClass()),
                    SequenceFile.Writer.metadata(metadata),
                    SequenceFile.Writer.compression(type, codec))) {
          boolean isSlow = name.equals("bzip2") && type == CompressionType.RECORD;
          for (int count = 0; count < (isSlow ? 300 : RECORDS); ++count) {
            List<Writable> all = randomWritables(random);
            writer.append(all.get(key), all.get(value));
            writeLine(text, all.get(key) + "\t" + all.get(value));
          }
        }
      }
      Path path = new Path(folder, "text" + codec.getDefaultExtension());
      try (var text = files.create(path.suffix(".txt"));
          var packed = codec.createOutputStream(files.create(path))) {
        for (int count = 0; count < RECORDS; ++count) {
          String line = count + "\t" + randomWritables(random).get(0);
          writeLine(text, line);
          writeLine(packed, line);
        }
      }
    }
  }

  static void read(JobConf conf, FileSystem files, Path folder) throws IOException {
    for (FileStatus job : files.listStatus(folder)) {
      try (var text = files.create(job.getPath().suffix(".txt"))) {
        Path part = files.globStatus(new Path(job.getPath(), "part-*"))[0].getPath();
        CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(part);
        if (codec != null) {
          IOUtils.copyBytes(codec.createInputStream(files.open(part)), text, conf, false);
          continue;
        }
        // In splits, so that the syncs are put to use.
        var format = new SequenceFileInputFormat<Text, Text>();
        FileInputFormat.setInputPaths(conf, part);
        for (InputSplit split : format.getSplits(conf, 7)) {
          RecordReader<Text, Text> reader = format.getRecordReader(split, conf, Reporter.NULL);
          for (Text key = new Text(), value = new Text(); reader.next(key, value); ) {
            writeLine(text, key + "\t" + value);
          }
          reader.close();
        }
      }
    }
  }

  public static void main(String[] all) throws IOException {
    var conf = new JobConf();
    String[] words = new GenericOptionsParser(conf, all).getRemainingArgs();
    FileSystem files = FileSystem.getLocal(conf);
    Path input = new Path(words[1]);
    if (words[0].equals("write")) {
      write(conf, files, input);
    } else if (words[0].equals("read")) {
      read(conf, files, input);
    } else {
      conf.setInputFormat(KeyValueTextInputFormat.class);
      conf.setOutputKeyClass(Text.class);
      conf.setOutputValueClass(Text.class);
      if (words[0].equals("aggregate")) conf.setReducerClass(ValueAggregatorReducer.class);
      FileInputFormat.setInputPaths(conf, input);
      FileOutputFormat.setOutputPath(conf, new Path(words[2]));
      JobClient.runJob(conf);
    }
  }
}
