import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.StringTokenizer;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Spillway's bundled jobs, written for Hadoop. Usage: Jobs [-D KEY=VALUE]... JOB INPUT OUTPUT */
public class Jobs extends Configured implements Tool {
  static class SplitWords extends Mapper<LongWritable, Text, Text, LongWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (var words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        context.write(new Text(words.nextToken()), new LongWritable(1));
      }
    }
  }

  static class LineAsKey extends Mapper<LongWritable, Text, Text, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(line, NullWritable.get());
    }
  }

  static class Traffic implements Writable {
    String phone = "";
    long up;
    long down;

    static Traffic of(String phone, String up, String down) {
      var traffic = new Traffic();
      traffic.phone = phone;
      traffic.up = Long.parseLong(up);
      traffic.down = Long.parseLong(down);
      return traffic;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(phone);
      out.writeLong(up);
      out.writeLong(down);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      phone = in.readUTF();
      up = in.readLong();
      down = in.readLong();
    }

    @Override
    public String toString() {
      return up + "\t" + down + "\t" + (up + down);
    }
  }

  static class TrafficByPhone extends Mapper<LongWritable, Text, Text, Traffic> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      if (line.getLength() == 0) return;
      String[] fields = line.toString().split("\t");
      int up = fields.length - 3;
      context.write(new Text(fields[1]), Traffic.of(fields[1], fields[up], fields[up + 1]));
    }
  }

  static class AddTraffic extends Reducer<Text, Traffic, Text, Traffic> {
    @Override
    protected void reduce(Text phone, Iterable<Traffic> values, Context context)
        throws IOException, InterruptedException {
      var total = new Traffic();
      for (Traffic traffic : values) {
        total.up += traffic.up;
        total.down += traffic.down;
      }
      context.write(phone, total);
    }
  }

  static class TrafficBySum extends Mapper<LongWritable, Text, LongWritable, Traffic> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split("\t");
      var sum = new LongWritable(Long.parseLong(fields[3]));
      context.write(sum, Traffic.of(fields[0], fields[1], fields[2]));
    }
  }

  static class ListPhones extends Reducer<LongWritable, Traffic, Text, Traffic> {
    @Override
    protected void reduce(LongWritable sum, Iterable<Traffic> values, Context context)
        throws IOException, InterruptedException {
      for (Traffic traffic : values) context.write(new Text(traffic.phone), traffic);
    }
  }

  static class ByRegion extends Partitioner<Object, Traffic> {
    private static final List<String> PREFIXES = List.of("136", "137", "138", "139");

    @Override
    public int getPartition(Object key, Traffic traffic, int partitions) {
      int region = PREFIXES.indexOf(traffic.phone.substring(0, 3));
      return region >= 0 ? region : PREFIXES.size();
    }
  }

  static class KeepWholeLines extends Mapper<LongWritable, Text, Text, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      boolean isWhole = new StringTokenizer(line.toString(), " ").countTokens() > 11;
      context.getCounter("CleanLog", isWhole ? "KEPT" : "DROPPED").increment(1);
      if (isWhole) context.write(line, NullWritable.get());
    }
  }

  private static void define(Job job, String name) {
    job.setMapOutputKeyClass(Text.class);
    job.setMapOutputValueClass(Traffic.class);
    if (name.endsWith("-regions")) job.setPartitionerClass(ByRegion.class);
    switch (name) {
      case "wordcount" -> {
        job.setMapperClass(SplitWords.class);
        job.setMapOutputValueClass(LongWritable.class);
        job.setCombinerClass(LongSumReducer.class);
        job.setReducerClass(LongSumReducer.class);
      }
      case "sort" -> {
        job.setMapperClass(LineAsKey.class);
        job.setMapOutputValueClass(NullWritable.class);
      }
      case "flow", "flow-regions" -> {
        job.setMapperClass(TrafficByPhone.class);
        job.setReducerClass(AddTraffic.class);
      }
      case "flow-sort", "flow-sort-regions" -> {
        job.setMapperClass(TrafficBySum.class);
        job.setMapOutputKeyClass(LongWritable.class);
        job.setSortComparatorClass(LongWritable.DecreasingComparator.class);
        job.setReducerClass(ListPhones.class);
      }
      case "clean-log" -> job.setMapperClass(KeepWholeLines.class);
      default -> throw new IllegalArgumentException("there is no job " + name);
    }
  }

  @Override
  public int run(String[] arguments) throws Exception {
    Job job = Job.getInstance(getConf());
    // The default would wait five seconds for each job.
    job.getConfiguration().setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 50);
    define(job, arguments[0]);
    FileInputFormat.addInputPath(job, new Path(arguments[1]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[2]));
    if (!job.waitForCompletion(false)) return 1;

    for (CounterGroup group : job.getCounters()) {
      boolean isHadoops = group.getName().startsWith("org.apache.hadoop.");
      for (Counter counter : group) {
        if (isHadoops && !group.getName().endsWith(".TaskCounter")) continue;
        String prefix = isHadoops ? "" : group.getName() + ".";
        System.out.println("counter\t" + prefix + counter.getName() + "\t" + counter.getValue());
      }
    }
    return 0;
  }

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Jobs(), arguments));
  }
}
