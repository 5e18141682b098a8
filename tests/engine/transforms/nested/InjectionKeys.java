import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.util.*;
import org.apache.hop.core.HopEnvironment;
import org.apache.hop.core.plugins.*;
import org.apache.hop.metadata.api.*;

/**
 * Asks Hop which tags the injection keys of the named transforms stand for. The lines of JSON that it prints are
 * engine/transforms/nested/injection_keys.jsonl.
 */
public class InjectionKeys {
  public static void main(String[] ids) throws Exception {
    HopEnvironment.init();
    var registry = PluginRegistry.getInstance();
    var json = new com.fasterxml.jackson.databind.ObjectMapper();
    for (String id : ids) {
      IPlugin plugin = registry.findPluginWithId(TransformPluginType.class, id);
      if (plugin != null) {
        Map<String, List<String>> tags = new TreeMap<>();
        Map<String, Map<String, String>> spellings = new TreeMap<>();
        collect(registry.loadClass(plugin).getClass(), "", tags, spellings);
        var entry = new TreeMap<>(Map.of("id", id, "keys", tags, "spellings", spellings));
        System.out.println(json.writeValueAsString(entry));
      }
    }
    System.exit(0);
  }

  static void collect(Class<?> owner, String at, Map<String, List<String>> tags, Map<String, Map<String, String>> spellings) {
    var wrapper = owner.getAnnotation(HopMetadataWrapper.class);
    String parent = wrapper == null ? at : at + wrapper.tag() + "/";
    for (Class<?> each = owner; each != null; each = each.getSuperclass()) {
      for (Field field : each.getDeclaredFields()) {
        var property = field.getAnnotation(HopMetadataProperty.class);
        if (property == null || property.isExcludedFromInjection()) {
          continue;
        }
        String tag = property.key().isEmpty() ? field.getName() : property.key();
        Class<?> type = field.getType();
        String path = parent + (type != List.class || property.groupKey().isEmpty() ? "" : property.groupKey() + "/") + tag;
        if (type == List.class) {
          var item = ((ParameterizedType) field.getGenericType()).getActualTypeArguments()[0];
          if (at.contains("*") || (property.injectionGroupKey() + property.groupKey()).isEmpty() || !(item instanceof Class)) {
            continue;
          }
          type = (Class<?>) item;
          path += "*";
        }
        boolean isValue = type.isPrimitive() || type.isEnum() || type.getName().startsWith("java.") || property.storeWithName();
        if (isValue || property.injectionStringObjectConverter() != IStringObjectConverter.None.class) {
          String key = property.injectionKey().isEmpty() ? tag : property.injectionKey();
          tags.computeIfAbsent(key, k -> new ArrayList<>()).add(isValue ? path : path + "/<xml>");
          if (type.isEnum()) {
            spell(type, property.storeWithCode(), key, spellings);
          }
        } else if (type != owner) {
          collect(type, property.inline() ? parent : path + "/", tags, spellings);
        }
      }
    }
  }

  /** A choice may be injected by its name or description, though the file holds its code. */
  static void spell(Class<?> choices, boolean byCode, String key, Map<String, Map<String, String>> spellings) {
    for (Object choice : choices.getEnumConstants()) {
      if (byCode && choice instanceof IEnumHasCode coded && coded.getCode() != null) {
        String description = choice instanceof IEnumHasCodeAndDescription told ? told.getDescription() : null;
        for (String spelling : new String[] {((Enum<?>) choice).name(), description}) {
          if (spelling != null && !spelling.equalsIgnoreCase(coded.getCode())) {
            spellings.computeIfAbsent(key, k -> new TreeMap<>()).put(spelling.toLowerCase(), coded.getCode());
          }
        }
      }
    }
  }
}
