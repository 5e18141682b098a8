import java.io.*;
import java.util.*;
import org.apache.hop.core.*;
import org.apache.hop.core.encryption.Encr;
import org.apache.hop.core.logging.HopLogStore;
import org.apache.hop.core.variables.*;
import org.apache.hop.core.vfs.HopVfs;
import org.apache.hop.metadata.serializer.json.JsonMetadataProvider;
import org.apache.hop.metadata.serializer.multi.MultiMetadataProvider;
import org.apache.hop.metadata.util.HopMetadataInstance;
import org.apache.hop.pipeline.PipelineMeta;
import org.apache.hop.pipeline.engine.PipelineEngineFactory;
import org.apache.hop.workflow.WorkflowMeta;
import org.apache.hop.workflow.engine.WorkflowEngineFactory;

/**
 * One Hop for many files. Each line of input is "save" or "run", a file and variables as NAME=value, with tabs
 * between them. Each answer ends with a NUL, and starts with "!" if it is an error.
 */
public class HopAtHand {
  public static void main(String[] arguments) throws Exception {
    var answers = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err);
    HopEnvironment.init();
    HopLogStore.init();
    var commands = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = commands.readLine()) != null; answers.print("\0")) {
      try {
        answers.print(answer(line.split("\t")));
      } catch (Throwable error) {
        answers.print("!" + Const.getStackTracker(error));
      }
    }
    System.exit(0);
  }

  static String answer(String[] words) throws Exception {
    IVariables variables = Variables.getADefaultVariableSpace();
    for (String setting : Arrays.copyOfRange(words, 2, words.length)) {
      variables.setVariable(setting.split("=")[0], setting.split("=", 2)[1]);
    }
    variables.setVariable("HOP_METADATA_FOLDER", variables.resolve("${PROJECT_HOME}/metadata"));
    variables.setVariable("HOP_UNIT_TESTS_FOLDER", variables.resolve("${PROJECT_HOME}"));
    var folder = new JsonMetadataProvider(Encr.getEncoder(), variables.resolve("${HOP_METADATA_FOLDER}"), variables);
    var metadata = new MultiMetadataProvider(Encr.getEncoder(), new ArrayList<>(List.of(folder)), variables);
    HopMetadataInstance.setMetadataProvider(metadata);
    HopVfs.reset();
    String command = words[0], file = words[1];

    if (file.endsWith(".hpl")) {
      var pipeline = new PipelineMeta(file, metadata, variables);
      if (pipeline.hasMissingPlugins()) {
        return "!Hop lacks a type";
      }
      if (command.equals("save")) {
        return pipeline.getXml(variables);
      }
      var run = PipelineEngineFactory.createPipelineEngine(variables, "local", metadata, pipeline);
      for (String name : run.listParameters()) {
        run.setParameterValue(name, variables.getVariable(name, ""));
      }
      run.activateParameters(run);
      run.execute();
      run.waitUntilFinished();
      return run.getErrors() == 0 ? "" : "!" + log(run.getLogChannelId());
    }
    var workflow = new WorkflowMeta(variables, file, metadata);
    if (workflow.hasMissingPlugins()) {
      return "!Hop lacks a type";
    }
    if (command.equals("save")) {
      return workflow.getXml(variables);
    }
    var run = WorkflowEngineFactory.createWorkflowEngine(variables, "local", metadata, workflow, null);
    run.initializeFrom(variables);
    run.copyParametersFromDefinitions(workflow);
    for (String name : run.listParameters()) {
      run.setParameterValue(name, variables.getVariable(name, ""));
    }
    run.activateParameters(run);
    var result = run.startExecution();
    return result.isResult() ? "" : "!" + log(run.getLogChannelId());
  }

  static CharSequence log(String channel) {
    return HopLogStore.getAppender().getBuffer(channel, false);
  }
}
