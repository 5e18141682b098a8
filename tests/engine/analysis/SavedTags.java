import java.nio.file.*;
import java.util.*;
import java.util.regex.Pattern;
import javax.annotation.processing.*;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.tools.ToolProvider;

/**
 * Given a folder of Hop's source and plugin ids, prints their lines of saved_tags.txt: the role, the id, and the paths of
 * the tags that Hop saves. It reads annotations only, so Hop need not be built.
 */
@SupportedAnnotationTypes("*")
public class SavedTags extends AbstractProcessor {
  public static void main(String[] arguments) throws Exception {
    List<Path> all = Files.walk(Path.of(arguments[0])).filter(path -> path.toString().contains("src/main/java")).toList();
    var roots = all.stream().filter(path -> path.endsWith("src/main/java")).map(Path::toString).toList();
    String ids = String.join("|", List.of(arguments).subList(1, arguments.length));
    var declaration = Pattern.compile("\n@(Transform|Action)\\(\\s*id = \"(" + ids + ")[\",]");
    List<Path> types = new ArrayList<>();
    for (Path path : all) {
      if (path.toString().endsWith(".java") && declaration.matcher(Files.readString(path)).find()) {
        types.add(path);
      }
    }
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, null);
    var options = List.of("-proc:only", "-sourcepath", String.join(":", roots));
    var task = compiler.getTask(null, files, missingLibrary -> {}, options, null, files.getJavaFileObjectsFromPaths(types));
    task.setProcessors(List.of(new SavedTags()));
    task.call();
  }

  @Override
  public SourceVersion getSupportedSourceVersion() {
    return SourceVersion.latest();
  }

  @Override
  public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
    for (Element type : round.getRootElements()) {
      for (String role : List.of("Transform", "Action")) {
        var plugin = annotation(type, role);
        if (plugin != null) {
          Set<String> paths = new TreeSet<>();
          collect((TypeElement) type, "", Map.of(), List.of(), paths);
          for (String id : text(plugin, "id").split(",")) {
            System.out.println(role.toLowerCase() + " " + id + " " + String.join(" ", paths));
          }
        }
      }
    }
    return false;
  }

  void collect(TypeElement owner, String at, Map<String, Object> around, List<Element> within, Set<String> paths) {
    var wrapper = annotation(owner, "HopMetadataWrapper");
    String parent = wrapper == null ? at : at + text(wrapper, "tag") + "/";
    List<Element> deeper = new ArrayList<>(within);
    deeper.add(owner);
    for (TypeElement each = owner; each != null; each = element(each.getSuperclass())) {
      for (Element member : each.getEnclosedElements()) {
        var property = annotation(member, "HopMetadataProperty");
        if (property == null || member.getSimpleName().toString().startsWith("set") && member instanceof ExecutableElement) {
          continue;
        }
        String name = member.getSimpleName().toString(), key = text(property, "key"), group = text(property, "groupKey");
        List<String> only = texts(around, "serializeOnly");
        if (!only.isEmpty() && !only.contains(name) || texts(around, "childKeysToIgnore").contains(key)
            || member.getModifiers().contains(Modifier.TRANSIENT)) {
          continue;
        }
        TypeMirror kind = member instanceof ExecutableElement getter ? getter.getReturnType() : member.asType();
        String inside = parent;
        if (kind instanceof DeclaredType declared && declared.toString().matches("java.util.(List|Map)<.*")) {
          kind = declared.getTypeArguments().get(0);
          inside += group.isEmpty() ? "" : group + "/";
        }
        String path = inside + (key.isEmpty() ? name : key);
        TypeElement type = element(kind);
        if (type == null || type.getKind() != ElementKind.CLASS || type.toString().startsWith("java.")
            || property.containsKey("storeWithName") && text(property, "storeWithName").equals("true")) {
          paths.add(path);
        } else if (!deeper.contains(type)) {
          collect(type, text(property, "inline").equals("true") ? inside : path + "/", property, deeper, paths);
        }
      }
    }
  }

  static TypeElement element(TypeMirror type) {
    return type instanceof DeclaredType declared ? (TypeElement) declared.asElement() : null;
  }

  static Map<String, Object> annotation(Element element, String name) {
    for (AnnotationMirror mirror : element.getAnnotationMirrors()) {
      if (mirror.getAnnotationType().asElement().getSimpleName().contentEquals(name)) {
        Map<String, Object> values = new HashMap<>();
        mirror.getElementValues().forEach((key, value) -> values.put(key.getSimpleName().toString(), value.getValue()));
        return values;
      }
    }
    return null;
  }

  static String text(Map<String, Object> annotation, String name) {
    return annotation.getOrDefault(name, "").toString();
  }

  static List<String> texts(Map<String, Object> annotation, String name) {
    var values = (List<?>) annotation.getOrDefault(name, List.of());
    return values.stream().map(value -> ((AnnotationValue) value).getValue().toString()).toList();
  }
}
